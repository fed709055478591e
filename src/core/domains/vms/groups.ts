import type { Fleet, Member } from "../../ledger/fleet.ts";
import type { Group } from "../../ledger/workload.ts";
import type { Vm } from "./vm.ts";

/** The other members of the VM's group. */
export function peersOf(vm: Vm, group: Group, fleet: Fleet): Member[] {
  return fleet.membersOf(group.id, group.members).filter((member) => member.id !== vm.id);
}

/** Peers by host. One that is moving counts at both ends, as the move may fail. */
export function countPeers(vm: Vm, group: Group, fleet: Fleet): ReadonlyMap<string, number> {
  const counts = new Map<string, number>();
  for (const { runsOn, claimedOn } of peersOf(vm, group, fleet)) {
    for (const host of new Set(claimedOn ? [...runsOn, claimedOn] : runsOn)) {
      counts.set(host, (counts.get(host) ?? 0) + 1);
    }
  }
  // The caller's list has no counts, and for a VM that exists it includes that VM's own host.
  if (vm.intent !== "create") return counts;
  const own = [...fleet.hostsRunning(vm.id), ...fleet.holdsOf(vm.id).map((hold) => hold.host)];
  for (const host of group.hosts) if (!counts.has(host) && !own.includes(host)) counts.set(host, 1);
  return counts;
}

/** How many such VMs the host must take: with affinity, all of the batch that are still to come. */
export function copiesNeeded(vm: Vm, fleet: Fleet): number {
  const { group, batchSize, requestId } = vm;
  if (batchSize === 1 || group?.policy !== "affinity") return 1;
  const placed = peersOf(vm, group, fleet).filter((peer) => peer.requestId === requestId);
  return Math.max(batchSize - placed.length, 1);
}
