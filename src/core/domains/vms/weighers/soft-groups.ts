import { z } from "zod";
import { countPeers } from "../groups.ts";
import { defineWeigher } from "../vm.ts";

const signs = new Map([
  ["soft-affinity", 1],
  ["soft-anti-affinity", -1],
]);

export const softAffinity = defineWeigher({
  name: "kvm_instance_group_soft_affinity",
  summary:
    "`perMember` for each member there, running or claimed; negative for soft anti-affinity.",
  params: z.strictObject({ perMember: z.number().positive().default(1) }),
  prepare({ perMember }, vm, { fleet }) {
    const sign = vm.group && signs.get(vm.group.policy);
    if (!vm.group || !sign) return undefined;
    const counts = countPeers(vm, vm.group, fleet);
    return ({ name }) => sign * perMember * (counts.get(name) ?? 0);
  },
});
