import type { Migration } from "./cloud.ts";

/** Older moves say nothing about today's load. */
const memoryMs = 7 * 86_400_000;
/** What a detector measured before a move is no verdict on the new host. */
const settlingMs = 3_600_000;

/** Why moving a VM again would not help, from its migrations in any order. */
export function whyNotAgain(
  migrations: readonly Migration[],
  now: number,
): "cycle" | "settling" | undefined {
  const moves = migrations
    .filter(({ state, createdAt }) => state === "done" && now - createdAt < memoryMs)
    .filter(({ source, target }) => source !== target)
    .sort((a, b) => a.createdAt - b.createdAt);
  const hosts = [moves[0]?.source, ...moves.map(({ target }) => target)];
  if (new Set(hosts).size < hosts.length) return "cycle";
  return moves.some(({ createdAt }) => now - createdAt < settlingMs) ? "settling" : undefined;
}
