import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: {
          name: "default",
          include: ["src/**/*.test.ts", "test/{e2e,property}/*.test.ts"],
          // Vitest would leave one core idle, which on a small machine is half of them.
          maxWorkers: "100%",
        },
      },
      {
        extends: true,
        test: { name: "lab", include: ["test/lab/*.test.ts"], fileParallelism: false },
      },
    ],
  },
});
