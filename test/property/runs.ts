/** Fixed, so that a failure repeats. `BERTH_TEST_SEED` and `BERTH_TEST_EFFORT` search further. */
export const runs = (count: number) => ({
  seed: Number(process.env.BERTH_TEST_SEED ?? 1),
  // A bias to small values would make most fleets one idle host.
  unbiased: true,
  numRuns: count * Number(process.env.BERTH_TEST_EFFORT ?? 1),
});
