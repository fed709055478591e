import { z } from "zod";
import { stepKit } from "../../engine/step.ts";
import type { KnowledgeBase } from "../../knowledge/knowledge-base.ts";
import type { Host } from "../../ledger/host.ts";
import { workload } from "../../ledger/workload.ts";
import type { CommittedResource, ProjectQuota } from "../../resources/quota.ts";

/** Questions that Cortex's own controllers ask about room. No VM follows them. */
const internalIntents = [
  "reserve_for_failover",
  "reuse_failover_reservation",
  "capacity_probe",
  "reserve_for_committed_resource",
] as const;

/** `move` is a migration, evacuation or unshelving that stock Nova does not tell apart. */
export const intent = z.enum([
  "create",
  "rebuild",
  "resize",
  "live_migration",
  "evacuate",
  "move",
  ...internalIntents,
]);
export type Intent = z.output<typeof intent>;

const names = z.array(z.string()).readonly();
const settings = z.record(z.string(), z.string()).readonly();

export const vm = workload.extend({
  intent,
  flavor: z.string(),
  extraSpecs: settings,
  imageProperties: settings,
  requiredTraits: names,
  forbiddenTraits: names,
  ignoredHosts: names,
  /** Each list that is not empty names the only hosts that will do. */
  forcedHosts: names,
  forcedNodeHosts: names,
  requestedHosts: names,
  /** The host must be in one aggregate of each entry. */
  requiredAggregates: z.array(names).readonly(),
  forbiddenAggregates: names,
  domainName: z.string().optional(),
  resourceGroup: z.string().optional(),
  /** Set if it is no VM, but stands for this Reservation while Berth finds it a host. */
  reservation: z.string().optional(),
  pciDevices: z.int(),
  vmware: z.boolean(),
});
export type Vm = Readonly<z.output<typeof vm>>;

/** A VM that asks for nothing but its size. */
export function plainVm(id: string, resources: Vm["resources"]): Vm {
  return {
    id,
    requestId: id,
    intent: "create",
    resources,
    cells: [],
    batchSize: 1,
    vetted: false,
    flavor: "",
    extraSpecs: {},
    imageProperties: {},
    requiredTraits: [],
    forbiddenTraits: [],
    ignoredHosts: [],
    forcedHosts: [],
    forcedNodeHosts: [],
    requestedHosts: [],
    requiredAggregates: [],
    forbiddenAggregates: [],
    pciDevices: 0,
    vmware: false,
  };
}

export function isInternal({ intent }: Pick<Vm, "intent">): boolean {
  return internalIntents.some((internal) => internal === intent);
}

/** Asked for no project in particular, so rules about tenants do not apply. */
export function isOwnerless(vm: Vm): boolean {
  return isInternal(vm) && vm.intent !== "reserve_for_committed_resource";
}

/** The VM stays where it is, and a veto would put it in ERROR. */
export function isRebuild({ intent }: Vm): boolean {
  return intent === "rebuild";
}

/** What a Hypervisor says beyond its room. Like hosts share one such record. */
export type VmHostFacts = Readonly<{
  /** Each is set when the host is out of service for that cause. */
  failingCondition: string | undefined;
  maintenance: string | undefined;
  isServiceDisabled: boolean;
  /** Whether its traits come from OpenStack, rather than only from its own spec. */
  reportsTraits: boolean;
  /** These meet a requirement, but a VM need not use their providers, so none can be forbidden. */
  childTraits: ReadonlySet<string> | undefined;
  /** By id and by name. Undefined if it reports none. */
  aggregates: ReadonlySet<string> | undefined;
  aggregateNames: readonly string[];
  /** False if it lists none, or one by name alone, since Nova asks for aggregates by id. */
  knowsAggregateIds: boolean;
  allowedProjects: ReadonlySet<string> | undefined;
  /** The projects that its aggregates are set aside for, if any is. */
  tenants: ReadonlySet<string> | undefined;
  hasOpenAggregate: boolean;
  /** Under Nova's names: `hypervisor_type`, `cpu_info:arch`. */
  capabilities: ReadonlyMap<string, string>;
  cpuModes: ReadonlySet<string>;
  features: ReadonlySet<string>;
  devices: ReadonlySet<string>;
}>;

export type VmHost = Host<VmHostFacts>;

export type VmKnowledge = Readonly<{
  extracted: KnowledgeBase;
  commitmentsOf(project: string): Iterable<CommittedResource>;
  quotaOf(project: string, zone: string): ProjectQuota | undefined;
}>;

export type VmTerms = Readonly<{ workload: Vm; facts: VmHostFacts; knowledge: VmKnowledge }>;

export const { defineFilter, defineWeigher, defineDetector } = stepKit<VmTerms>();
