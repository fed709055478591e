import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: { name: "default", include: ["src/**/*.test.ts", "test/{e2e,property}/*.test.ts"] },
      },
      {
        extends: true,
        test: { name: "lab", include: ["test/lab/*.test.ts"], fileParallelism: false },
      },
    ],
  },
});
