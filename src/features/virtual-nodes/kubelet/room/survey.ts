import type { NodeHost } from "../../../../core/domains/pods/pod.ts";
import { batchesOf, covers } from "../../../../core/domains/pods/remote/gaps.ts";
import type { KnownRoom, Pool } from "../../../../core/domains/pods/remote/room-report.ts";
import { amountsOf } from "../../../../core/domains/pods/requests.ts";
import {
  type Amounts,
  amountOf,
  beyond,
  mapAmounts,
  nothing,
  plus,
  within,
} from "../../../../core/ledger/amounts.ts";
import type { Taint } from "../../../../core/resources/node.ts";
import type { OffloadingPatch, VirtualNodeSpec } from "../../../../core/resources/virtual-node.ts";
import { selectsHost, selectsNode } from "../../../../core/selector.ts";
import { describeTaint, isPassing, tolerates } from "../../../../core/taints.ts";

/** The report goes to everything that watches Nodes, so it stays at a few kilobytes. */
const most = { pools: 8, sizes: 16, gaps: 64 };

export type Terms = Pick<VirtualNodeSpec, "resourceQuota" | "offloadingPatch">;

/** What the remote's nodes have for a virtual node, whose `settled` pods have these sizes. */
export function surveyRoom(
  nodes: readonly NodeHost[],
  settled: readonly Amounts[],
  { resourceQuota, offloadingPatch: patch = {} }: Terms,
): KnownRoom {
  const quota = amountsOf(resourceQuota?.hard);
  // An overfull node has nothing, and not less.
  const cut = (room: Amounts) => mapAmounts(within(quota, room), (it) => Math.max(it, 0));
  const pools = new Map<string, Pool>();
  let free = nothing;
  for (const node of nodes) {
    if (!isSelectedBy(patch, node)) continue;
    const barring = node.facts.taints.filter(
      (it) => it.effect !== "PreferNoSchedule" && !tolerates(patch.tolerations ?? [], it),
    );
    const taints = barring.filter((it) => !isPassing(it));
    const key = keyOf(taints);
    const pool = pools.get(key) ?? { taints, sizes: [], gaps: [] };
    pools.set(key, pool);
    pool.sizes.push(cut(node.capacity));
    const isOpen = !node.closed && !node.facts.failingCondition && !barring.some(isPassing);
    const gap = cut(node.free);
    if (!isOpen || amountOf(gap, "pods") === 0) continue;
    pool.gaps.push(gap);
    if (taints.length === 0) free = plus(free, gap);
  }
  const kept = [...pools.keys()].sort().slice(0, most.pools);
  return {
    state: "known",
    free: within(beyond(quota, settled.reduce(plus, nothing)), free),
    pools: kept
      .flatMap((key) => pools.get(key) ?? [])
      .map(({ taints, sizes, gaps }) => ({
        taints,
        sizes: ranked(sizes, quota).largest.slice(0, most.sizes),
        gaps: ranked(gaps, quota).all.slice(0, most.gaps),
      })),
    settled: batchesOf(settled),
  };
}

const keyOf = (taints: readonly Taint[]) => taints.map(describeTaint).sort().join();

function isSelectedBy({ nodeSelector, affinity }: OffloadingPatch, node: NodeHost): boolean {
  const required = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return (
    selectsHost({ matchLabels: nodeSelector }, node) && (!required || selectsNode(required, node))
  );
}

/** The `largest` are those that no other room covers, so a pod that fits any room fits one of them. */
function ranked(rooms: readonly Amounts[], quota: Amounts) {
  const resources = Object.keys(quota).filter((it) => amountOf(quota, it) > 0);
  const shareOf = (room: Amounts) =>
    resources.reduce((sum, it) => sum + amountOf(room, it) / amountOf(quota, it), 0);
  const shares = rooms.map((room) => ({ room, share: shareOf(room) }));
  const [largest, others]: [Amounts[], Amounts[]] = [[], []];
  for (const { room } of shares.sort((a, b) => b.share - a.share)) {
    (largest.some((it) => covers(it, room)) ? others : largest).push(room);
  }
  return { largest, all: [...largest, ...others] };
}
