import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        // Most of these files take longer to import than to run, so they share their modules.
        test: {
          name: "unit",
          include: ["{src,console}/**/*.test.ts"],
          isolate: false,
          maxWorkers: "100%",
        },
      },
      {
        extends: true,
        test: {
          name: "default",
          include: ["test/{e2e,property,simulation,compat,docs}/*.test.ts"],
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
