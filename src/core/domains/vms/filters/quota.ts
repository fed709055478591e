import { z } from "zod";
import { amountOf, nothing } from "../../../ledger/amounts.ts";
import { describeVerdict, notNow } from "../../../ledger/verdict.ts";
import { GiB } from "../../../quantity.ts";
import { termsOf } from "../knowledge.ts";
import { flavorGroupOf } from "../slots.ts";
import { defineFilter, isInternal, isRebuild, type Vm, type VmKnowledge } from "../vm.ts";

export const quotaEvent = "quota_decision";

type Ruling =
  | Readonly<{ decision: `accept_${string}` }>
  | Readonly<{ decision: "reject"; resource: string; quota: string; wanted: number; left: number }>;

const overQuota =
  "is of no use: the project has {left} of its {quota} quota left, and needs {wanted}";

export const quotaEnforcement = defineFilter({
  name: "filter_quota_enforcement",
  summary: "Checks the project's commitments and quota. It refuses only with `enforce`.",
  params: z.strictObject({ enforce: z.boolean().default(false) }),
  withoutData: "judge",
  reasons: { "over-quota": overQuota },
  prepare({ enforce }, vm, { knowledge, now, count, note }) {
    const ruling = rule(vm, knowledge, now);
    const isRejected = ruling.decision === "reject";
    count(quotaEvent, {
      mode: enforce ? "enforce" : "shadow",
      decision: ruling.decision,
      resource: isRejected ? ruling.resource : "",
      availability_zone: vm.zone ?? "",
      flavor_group: flavorGroupOf(vm) ?? "",
    });
    if (!isRejected) return undefined;
    const { quota, wanted, left } = ruling;
    const rejection = notNow("over-quota", { quota, wanted, left });
    if (enforce) return () => rejection;
    note(`not enforced, or any host ${describeVerdict(rejection, overQuota)}`);
    return undefined;
  },
});

function rule(vm: Vm, knowledge: VmKnowledge, now: number): Ruling {
  const { intent, project, zone, resources, batchSize } = vm;
  const group = flavorGroupOf(vm);
  if (["evacuate", "live_migration", "move"].includes(intent)) {
    return { decision: "accept_skipped_intent_migration" };
  }
  if (intent === "capacity_probe" || isRebuild(vm)) return { decision: "accept_skipped" };
  if (isInternal(vm)) return { decision: "accept_skipped_intent_internal" };
  if (!project || !zone || !group) return { decision: "accept_skipped_missing_data" };

  const needs = {
    ram: Math.ceil((amountOf(resources, "memory") * batchSize) / GiB),
    cores: amountOf(resources, "cpu") * batchSize,
    instances: batchSize,
  };
  const commitments = activeCommitments(knowledge, { project, zone, group }, now);
  if (commitments.some(({ gib, usedGib }) => gib - usedGib >= needs.ram)) {
    return { decision: "accept_cr" };
  }
  const limits = knowledge.quotaOf(project, zone);
  if (!limits) return { decision: "accept_no_quota" };

  const committedGib = commitments.reduce((sum, { gib }) => sum + gib, 0);
  for (const [resource, wanted] of Object.entries(needs)) {
    const quota = `hw_version_${group}_${resource}`;
    const limit = limits.spec.quota?.[quota];
    if (limit === undefined) continue;
    const used = limits.status?.paygUsage?.[quota] ?? 0;
    const left = limit - used - (resource === "ram" ? committedGib : 0);
    if (left < wanted) return { decision: "reject", resource, quota, wanted, left };
  }
  return { decision: "accept_payg" };
}

function activeCommitments(
  knowledge: VmKnowledge,
  { project, zone, group }: Readonly<Record<"project" | "zone" | "group", string>>,
  now: number,
) {
  return [...knowledge.commitmentsOf(project)].flatMap((commitment) => {
    const terms = termsOf(commitment);
    const isActive =
      terms.availabilityZone === zone &&
      terms.flavorGroupName === group &&
      terms.resourceType === "memory" &&
      (terms.state === "confirmed" || terms.state === "guaranteed") &&
      (!terms.startTime || Date.parse(terms.startTime) <= now) &&
      (!terms.endTime || now < Date.parse(terms.endTime));
    const usedBytes = amountOf(commitment.status?.usedResources ?? nothing, "memory");
    return isActive
      ? [{ gib: Math.ceil(terms.amount / GiB), usedGib: Math.ceil(usedBytes / GiB) }]
      : [];
  });
}
