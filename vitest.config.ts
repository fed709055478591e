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
          include: ["{src,console}/**/*.test.ts", "test/{e2e,property}/*.test.ts"],
          // Vitest would leave one core idle, which on a small machine is half of them.
          maxWorkers: "100%",
        },
      },
      {
        extends: true,
        // One file often waits while the other works. More at once would starve their leases.
        test: {
          name: "lab",
          include: ["test/lab/*.test.ts"],
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
