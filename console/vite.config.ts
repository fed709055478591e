import { defineConfig } from "vite";

const berth = process.env.BERTH_SERVER ?? "http://127.0.0.1:8080";

export default defineConfig({
  base: "/console/",
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    // The content security policy allows no data: addresses.
    assetsInlineLimit: 0,
    license: { fileName: "licenses.md" },
    reportCompressedSize: false,
    // Some libraries mark their files for server components, which the console has none of.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { "^/(v1|apis)/": { target: berth } } },
});
