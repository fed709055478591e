import { notNow, pass, type Rejection } from "../../../ledger/verdict.ts";
import { holding } from "../census.ts";
import { anyAddress, type HostPort } from "../footprint.ts";
import { censusFor } from "../neighbours.ts";
import { defineFilter, type NodeHost } from "../pod.ts";

const reasons = { taken: "has its {what} taken by the pod {pod}" };

function judgeBy(taken: ReadonlyMap<string, Rejection>) {
  return ({ name }: NodeHost) => taken.get(name) ?? pass;
}

const clash = (a: HostPort, b: HostPort) =>
  a.port === b.port &&
  a.protocol === b.protocol &&
  (a.address === b.address || a.address === anyAddress || b.address === anyAddress);

export const hostPorts = defineFilter({
  name: "hostports",
  summary: "Needs each of the pod's host ports free, for its protocol and address.",
  reasons,
  prepare(_, pod, scene) {
    const { ports } = pod.footprint;
    if (!ports) return undefined;
    const taken = new Map<string, Rejection>();
    for (const port of ports) {
      const what = holding.port(port);
      for (const { id, node, footprint } of censusFor(pod, scene).holdersOf(what)) {
        if (!footprint.ports?.some((other) => clash(port, other))) continue;
        taken.set(node, notNow("taken", { what, pod: id }));
      }
    }
    return judgeBy(taken);
  },
});

export const diskConflicts = defineFilter({
  name: "diskconflicts",
  summary: "Keeps apart pods that name the same iSCSI, RBD or cloud disk, unless both only read.",
  reasons,
  prepare(_, pod, scene) {
    const { disks } = pod.footprint;
    if (!disks) return undefined;
    const taken = new Map<string, Rejection>();
    for (const disk of disks) {
      const holders = censusFor(pod, scene).holdersOf(holding.disk(disk.id));
      for (const { id, node, footprint } of holders) {
        const isWritten = footprint.disks?.some((it) => it.id === disk.id && !it.readOnly);
        if (disk.readOnly && !isWritten) continue;
        taken.set(node, notNow("taken", { what: disk.id, pod: id }));
      }
    }
    return judgeBy(taken);
  },
});
