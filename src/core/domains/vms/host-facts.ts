import { findCondition } from "../../resources/fields.ts";
import {
  type Hypervisor,
  novaAnnotations,
  serviceCondition,
  zoneLabel,
} from "../../resources/hypervisor.ts";
import { shared, sharedSet } from "../../shared.ts";
import { splitCommas } from "../../text.ts";
import type { VmHostFacts } from "./vm.ts";

export const disabledTrait = "COMPUTE_STATUS_DISABLED";

const healthyConditions = [
  ["Ready", "True"],
  ["HypervisorDisabled", "False"],
  ["Terminating", "False"],
  [serviceCondition, "True"],
] as const;

/** libvirt's names for what Nova calls them. Nova says QEMU with or without KVM. */
const novaHypervisorTypes = new Map([
  ["kvm", "QEMU"],
  ["qemu", "QEMU"],
  ["ch", "CH"],
]);

export function zoneOf({ metadata }: Hypervisor): string | undefined {
  return metadata.annotations?.[novaAnnotations.zone] || metadata.labels?.[zoneLabel] || undefined;
}

export function traitsOf({ spec, status }: Hypervisor): string[] {
  const grouped = (spec?.groups ?? []).flatMap((group) => group.trait?.name ?? []);
  return [...(status?.traits ?? []), ...(spec?.customTraits ?? []), ...grouped];
}

/** The facts as plain JSON, so that equal ones can be recognised and shared. */
export function listFacts(hypervisor: Hypervisor) {
  const { spec, status } = hypervisor;
  const aggregates = [
    ...(status?.aggregates ?? []).map((it) => (typeof it === "string" ? { name: it } : it)),
    ...(spec?.groups ?? []).flatMap((group) => group.aggregate ?? []),
  ].map(({ name, uuid, metadata = {} }: Aggregate) => ({
    name,
    uuid,
    tenants: tenantsOf(metadata),
  }));
  return {
    failingCondition: failingConditionOf(status),
    maintenance: ["manual", "termination"].find((mode) => mode === spec?.maintenance),
    isServiceDisabled: traitsOf(hypervisor).includes(disabledTrait),
    reportsTraits: (status?.traits?.length ?? 0) > 0,
    childTraits: status?.berth?.childTraits ?? [],
    aggregates: aggregates.flatMap(({ name, uuid }) => (uuid ? [name, uuid] : [name])),
    aggregateNames: [...new Set(aggregates.map(({ name }) => name))],
    knowsAggregateIds: aggregates.length > 0 && aggregates.every(({ uuid }) => uuid),
    allowedProjects: spec?.allowedProjects ?? [],
    tenants: aggregates.flatMap((aggregate) => aggregate.tenants),
    hasOpenAggregate: aggregates.some((aggregate) => aggregate.tenants.length === 0),
    capabilities: capabilitiesOf(status),
    cpuModes: status?.domainCapabilities?.supportedCpuModes ?? [],
    features: status?.domainCapabilities?.supportedFeatures ?? [],
    devices: status?.domainCapabilities?.supportedDevices ?? [],
  };
}

type Aggregate = Readonly<{ name: string; uuid?: string; metadata?: Record<string, string> }>;

const sharedMap = shared((entries: (readonly [string, string])[]) => new Map(entries));

export function indexFacts(listed: ReturnType<typeof listFacts>): VmHostFacts {
  const unlessEmpty = (items: readonly string[]) => (items.length > 0 ? new Set(items) : undefined);
  return {
    failingCondition: listed.failingCondition,
    maintenance: listed.maintenance,
    isServiceDisabled: listed.isServiceDisabled,
    reportsTraits: listed.reportsTraits,
    childTraits: unlessEmpty(listed.childTraits),
    aggregates: unlessEmpty(listed.aggregates),
    aggregateNames: listed.aggregateNames,
    knowsAggregateIds: listed.knowsAggregateIds,
    allowedProjects: unlessEmpty(listed.allowedProjects),
    tenants: unlessEmpty(listed.tenants),
    hasOpenAggregate: listed.hasOpenAggregate,
    capabilities: sharedMap(listed.capabilities),
    cpuModes: sharedSet(listed.cpuModes),
    features: sharedSet(listed.features),
    devices: sharedSet(listed.devices),
  };
}

export const blankFacts = indexFacts(
  listFacts({ apiVersion: "", kind: "", metadata: { name: "" } }),
);

/** An absent condition is healthy, and `Unknown` is not. */
function failingConditionOf(status: Hypervisor["status"]): string | undefined {
  for (const [type, healthy] of healthyConditions) {
    const condition = findCondition(status, type);
    if (!condition || condition.status === healthy) continue;
    return `${type} is ${condition.status}${condition.reason ? ` (${condition.reason})` : ""}`;
  }
  return undefined;
}

/** A value holds 255 characters, so a long list goes on under suffixed keys. */
function tenantsOf(metadata: Readonly<Record<string, string>>): string[] {
  return Object.entries(metadata).flatMap(([key, value]) =>
    key.startsWith("filter_tenant_id") ? splitCommas(value) : [],
  );
}

function capabilitiesOf(status: Hypervisor["status"]): (readonly [string, string])[] {
  const type = status?.domainCapabilities?.hypervisorType;
  const arch = status?.capabilities?.cpuArch;
  const values = {
    hypervisor_type: novaHypervisorTypes.get(type?.toLowerCase() ?? "") ?? type,
    hypervisor_version: versionNumber(status?.hypervisorVersion),
    cpu_arch: arch,
    "cpu_info:arch": arch,
  };
  // The resource's own default for these fields is the word "unknown".
  return Object.entries(values).flatMap(([key, value]) =>
    value && value !== "unknown" ? [[key, value] as const] : [],
  );
}

/** Nova's 7002022 for libvirt's 7.2.22. */
function versionNumber(version = ""): string | undefined {
  const [, major, minor, patch = "0"] = /^(\d+)\.(\d+)(?:\.(\d+))?$/.exec(version) ?? [];
  return major && String(Number(major) * 1e6 + Number(minor) * 1e3 + Number(patch));
}
