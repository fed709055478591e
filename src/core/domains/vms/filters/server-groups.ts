import { never, notNow, pass } from "../../../ledger/verdict.ts";
import { countPeers, peersOf } from "../groups.ts";
import { defineFilter, isInternal, isRebuild, type Vm } from "../vm.ts";

function groupWith(policy: string, vm: Vm) {
  return vm.group?.policy === policy && !isInternal(vm) && !isRebuild(vm) ? vm.group : undefined;
}

export const affinity = defineFilter({
  name: "filter_instance_group_affinity",
  summary: "Keeps a VM with its affinity group, also with members that are only claimed.",
  withoutData: "judge",
  reasons: { "group-elsewhere": "is not where the affinity group is: {hosts}" },
  prepare(_, vm, { fleet }) {
    const group = groupWith("affinity", vm);
    if (!group) return undefined;
    // The caller's list is empty until the first member of a burst has landed.
    const hosts = new Set(
      group.hosts.length > 0
        ? group.hosts
        : peersOf(vm, group, fleet).flatMap(({ claimedOn, runsOn }) => claimedOn ?? runsOn),
    );
    if (hosts.size === 0) return undefined;
    const elsewhere = never("group-elsewhere", { hosts: [...hosts].slice(0, 5).join(", ") });
    return ({ name }) => (hosts.has(name) ? pass : elsewhere);
  },
});

export const antiAffinity = defineFilter({
  name: "filter_instance_group_anti_affinity",
  summary: "Keeps a host with fewer members, running or claimed, than `max_server_per_host`.",
  withoutData: "drop",
  reasons: { "group-member-there": "has {members} of the anti-affinity group, and {max} may be" },
  prepare(_, vm, { fleet }) {
    const group = groupWith("anti-affinity", vm);
    if (!group) return undefined;
    const counts = countPeers(vm, group, fleet);
    if (counts.size === 0 && group.members.length === 0) return undefined;
    const home = fleet.hostsRunning(vm.id);
    const max = group.maxPerHost;
    return ({ name }) => {
      const members = counts.get(name) ?? 0;
      if (members < max || home.includes(name)) return pass;
      return notNow("group-member-there", { members, max });
    };
  },
});
