import { type Amounts, amountOf } from "../../../ledger/amounts.ts";
import {
  never,
  notNow,
  pass,
  type Rejection,
  unchecked,
  type Verdict,
} from "../../../ledger/verdict.ts";
import { offloadingName, selectsVirtualNode } from "../../../resources/namespace-offloading.ts";
import { describeTaint, tolerates } from "../../../taints.ts";
import { countOf } from "../../../text.ts";
import { barringTaint } from "../node-terms.ts";
import { defineFilter, defineWeigher, type NodeHost, type PodWorkload } from "../pod.ts";
import { batchesOf, canJoin, covers } from "./gaps.ts";
import type { KnownRoom } from "./room-report.ts";

export const offloading = defineFilter({
  name: "offloading",
  summary:
    "Keeps a pod off a virtual node unless its namespace has opted in, and it can run there.",
  reasons: {
    "not-offloadable": "is a virtual node, and the pod {why}",
    "not-opted-in": "is a virtual node that the namespace {namespace} has not opted in to",
  },
  prepare(_, pod, { knowledge: { virtualNodes, offloadings } }) {
    if (virtualNodes.size === 0) return undefined;
    const { namespace } = pod.footprint;
    const consent = offloadings.get(`${namespace}/${offloadingName}`);
    const mayLeave = consent && consent.spec?.podOffloadingStrategy !== "Local";
    return (node) => {
      if (!virtualNodes.has(node.name)) return pass;
      if (mayLeave && selectsVirtualNode(consent, node)) {
        return pod.staysLocal ? never("not-offloadable", { why: pod.staysLocal }) : pass;
      }
      // The taint is the cheaper reason: a pod that waits for this filter is tried on any change.
      return barringTaint(pod, node) ? pass : never("not-opted-in", { namespace });
    };
  },
});

export const remoteRoom = defineFilter({
  name: "remoteroom",
  summary: "On a virtual node, needs a gap on one remote node that no other pod is on its way to.",
  reasons: {
    "remote-too-small":
      "has no remote node that is large enough: the nearest has {capacity} of {resource} in all, and the pod needs {need}",
    "no-remote-gap":
      "has no remote node with room: the nearest has {free} of {resource} free, and the pod needs {need}",
    "remote-gap-promised": "keeps its remote gaps for {pods} on the way there",
    "remote-tainted": "has only remote nodes with a taint such as {taint}",
    "no-remote-node": "has no remote node that its pods may use",
    "remote-room-pending": "does not know the remote's room now: {why}",
    "remote-room-unknown": "was judged by its quota, and not by the remote's room: {why}",
  },
  prepare(_, pod, { knowledge: { virtualNodes } }) {
    if (virtualNodes.size === 0) return undefined;
    return (node) => {
      const room = virtualNodes.get(node.name);
      if (!room) return pass;
      if (room.state === "known") return fitRemotely(pod, node, room);
      const { why } = room;
      if (room.state === "pending") return notNow("remote-room-pending", { why });
      return unchecked("remote-room-unknown", { why });
    };
  },
});

function fitRemotely(pod: PodWorkload, node: NodeHost, room: KnownRoom): Verdict {
  const { resources: need, tolerations } = pod;
  const barring = room.pools.map(({ taints }) => taints.find((it) => !tolerates(tolerations, it)));
  const pools = room.pools.filter((_, at) => !barring[at]);
  if (pools.length === 0) {
    const [taint] = barring;
    if (taint) return never("remote-tainted", { taint: describeTaint(taint) });
    return notNow("no-remote-node");
  }
  const [sizes, gaps] = [pools.flatMap((it) => it.sizes), pools.flatMap((it) => it.gaps)];
  if (!sizes.some((size) => covers(size, need))) {
    return nearestMiss(never, "remote-too-small", "capacity", sizes, need);
  }
  if (!gaps.some((gap) => covers(gap, need))) {
    return nearestMiss(notNow, "no-remote-gap", "free", gaps, need);
  }
  const onTheirWay = batchesOf(sizesOn(node, pod.id), room.settled);
  if (canJoin(need, onTheirWay, gaps)) return pass;
  const count = onTheirWay.reduce((sum, it) => sum + it.count, 0);
  return notNow("remote-gap-promised", { pods: countOf(count, "pod") }, 0);
}

/** Of all that the ledger has bound or promised to the node. */
function* sizesOn({ workloads, promised }: NodeHost, except: string): Iterable<Amounts> {
  for (const [id, size] of workloads) if (size && id !== except) yield size;
  for (const { workloadId: id, size } of promised) {
    if (id !== except && !workloads.has(id)) yield size;
  }
}

/** Names the resource that is shortest in the room that comes nearest. */
function nearestMiss(
  reject: typeof never,
  code: string,
  fact: string,
  rooms: readonly Amounts[],
  size: Amounts,
): Rejection {
  const misses = (rooms.length > 0 ? rooms : [{}]).map((room) =>
    Object.entries(size)
      .map(([resource, need]) => {
        const has = amountOf(room, resource);
        return reject(code, { resource, need, [fact]: has }, need > 0 ? 1 - has / need : 0);
      })
      .reduce((worst, it) => (it.gap > worst.gap ? it : worst)),
  );
  return misses.reduce((nearest, it) => (it.gap < nearest.gap ? it : nearest));
}

export const localFirst = defineWeigher({
  name: "localfirst",
  summary: "Minus 1 for a virtual node.",
  prepare: (_, _pod, { knowledge: { virtualNodes } }) =>
    virtualNodes.size > 0 ? ({ name }) => (virtualNodes.has(name) ? -1 : 0) : undefined,
});
