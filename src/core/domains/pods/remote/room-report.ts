import { z } from "zod";
import { parseOrUndefined } from "../../../json.ts";
import { amounts } from "../../../ledger/amounts.ts";
import { type Node, taint } from "../../../resources/node.ts";
import { nodeTypeLabel, virtualNodeType } from "../../../resources/offloading-names.ts";

/** On a virtual node: a `RoomReport`, as JSON. */
export const roomAnnotation = "berth/remote-room";

/** The remote nodes that have the same taints. All amounts are cut to the quota. */
const pool = z.object({
  /** Beyond those that every offloaded pod is made to tolerate. */
  taints: z.array(taint),
  /** The largest nodes, as if they were empty. */
  sizes: z.array(amounts),
  /** The free room of the emptiest open nodes, one entry each. */
  gaps: z.array(amounts),
});
export type Pool = z.output<typeof pool>;

const known = z.object({
  state: z.literal("known"),
  /** The sum of all gaps, within what is left of the quota. */
  free: amounts,
  pools: z.array(pool),
  /** The virtual node's pods that need no gap any more, by size. Any other is still on its way. */
  settled: z.array(z.object({ size: amounts, count: z.int() })),
});
export type KnownRoom = z.output<typeof known>;

const roomReport = z.discriminatedUnion("state", [
  known,
  /** It will be known, so pods wait. */
  z.object({ state: z.literal("pending"), why: z.string() }),
  /** It cannot be known, so pods are judged by the quota alone. */
  z.object({ state: z.literal("unknown"), why: z.string() }),
]);
export type RoomReport = z.output<typeof roomReport>;

export const unsurveyed: RoomReport = { state: "pending", why: "it has not been surveyed yet" };

const unreported: RoomReport = { state: "unknown", why: "its virtual kubelet reports none" };

/** Nothing for a node that is not virtual. */
export function roomOf({ metadata }: Pick<Node, "metadata">): RoomReport | undefined {
  if (metadata.labels?.[nodeTypeLabel] !== virtualNodeType) return undefined;
  const text = metadata.annotations?.[roomAnnotation] ?? "";
  return roomReport.safeParse(parseOrUndefined(text)).data ?? unreported;
}
