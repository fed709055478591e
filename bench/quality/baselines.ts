export type Result = Readonly<{
  /** For each of the three request lists. */
  fillPlaced: readonly number[];
  fillMemoryPct: number;
  tightRefused: number;
  roomyHosts: number;
}>;

const rows: [string, number[], number, number, number][] = [
  ["nova-spread", [2355, 1912, 1445], 51.24, 1031, 199.05],
  ["nova-stack", [2715, 3215, 2529], 75.63, 325, 107.19],
  ["kube-default", [2355, 1135, 1303], 42.41, 1003, 199.05],
  ["kube-most", [2715, 3208, 2490], 74.88, 334, 106.55],
  ["cortex-spread", [1973, 1469, 1303], 40.98, 811, 199.05],
  ["cortex-pack", [2715, 3214, 2529], 75.62, 342, 108.67],
  ["first-fit", [2709, 3270, 2344], 74.42, 493, 108.18],
  ["best-fit", [2715, 3215, 2529], 75.63, 340, 107.19],
  ["dot", [2247, 1912, 1444], 49.83, 980, 199.05],
  ["cosine", [2355, 2245, 1577], 55.36, 793, 197.51],
];

/** What a separate simulator got for each policy. They check replay, and never stand in for it. */
export const baselines = new Map<string, Result>(
  rows.map(([policy, fillPlaced, fillMemoryPct, tightRefused, roomyHosts]) => [
    policy,
    { fillPlaced, fillMemoryPct, tightRefused, roomyHosts },
  ]),
);

/** First fit has no arithmetic that could differ, so it must agree to the last digit. */
export function agrees(policy: string, got: Result, want: Result): boolean {
  const isExact = policy === "first-fit";
  const near = (a: number, b: number) => Math.abs(a - b) <= (isExact ? 0.005 : 0.5);
  return (
    (!isExact || `${got.fillPlaced}` === `${want.fillPlaced}`) &&
    near(got.fillMemoryPct, want.fillMemoryPct) &&
    Math.abs(got.tightRefused - want.tightRefused) <= (isExact ? 0 : 0.05 * want.tightRefused) &&
    near(got.roomyHosts, want.roomyHosts)
  );
}
