import { z } from "zod";
import type { WeigherContext } from "../../../engine/step.ts";
import type { Features } from "../../../knowledge/features.ts";
import {
  boundsOf,
  type Figure,
  lineKeys,
  lineParams,
  lineShape,
  requireSlope,
  scaleOf,
  weighByFeature,
} from "../../../knowledge/weighing.ts";
import { amountOf } from "../../../ledger/amounts.ts";
import { copiesNeeded } from "../groups.ts";
import { diskClass } from "../resource-classes.ts";
import { defineWeigher, type Vm, type VmTerms } from "../vm.ts";
import { resourceWeights } from "./utilisation.ts";

// These go by Placement's figures, and so also weigh hosts that have no Hypervisor.

type Use = Features["host_utilization_extractor"];
type Context = WeigherContext<VmTerms>;

const utilization = { extractor: "host_utilization_extractor", name: "host-utilization" } as const;
const capabilities = {
  extractor: "host_capabilities_extractor",
  name: "host-capabilities",
} as const;

/** Each in Placement's unit. `of` is the percentage in use. */
type Resource = Figure<Use> & Readonly<{ total(use: Use): number; need(vm: Vm): number }>;

const resources = {
  cpu: {
    label: "vcpusUtilizedPct",
    of: (it) => it.vcpusUtilizedPct,
    total: (it) => it.totalVCPUsAllocatable,
    need: (vm) => amountOf(vm.resources, "cpu"),
  },
  ram: {
    label: "ramUtilizedPct",
    of: (it) => it.ramUtilizedPct,
    total: (it) => it.totalRAMAllocatableMB,
    need: (vm) => amountOf(vm.resources, "memory") / 2 ** 20,
  },
  disk: {
    label: "diskUtilizedPct",
    of: (it) => it.diskUtilizedPct,
    total: (it) => it.totalDiskAllocatableGB,
    need: (vm) => vm.storage?.[diskClass] ?? 0,
  },
} satisfies Record<string, Resource>;

/** The percentage in use once the VM is there. A host that has none of the resource is full. */
function pctAfter({ of, total, need }: Resource, vm: Vm) {
  const needed = need(vm);
  return (use: Use) => (total(use) > 0 ? of(use) + (100 * needed) / total(use) : 100);
}

function byUse(
  context: Context,
  figures: Figure<Use>[],
  activationOf: (use: Use, host: string) => number,
) {
  const known = context.knowledge.extracted.fresh(utilization, context.now);
  return weighByFeature({ known, figures }, context, activationOf);
}

/** Undefined for a host with no traits. */
function hanaTest({ knowledge, now }: Context) {
  const byHost = knowledge.extracted.fresh(capabilities, now).byKey();
  return (host: string) => byHost.get(host)?.Traits.includes("HANA_EXCLUSIVE");
}

export const vmwareBinpack = defineWeigher({
  name: "vmware_binpack",
  summary: "The share that Placement has allocated once the VM is there.",
  params: resourceWeights(z.number().positive()),
  needs: () => [utilization],
  weighsAnyHost: true,
  prepare({ resourceWeights: { cpu = 0, memory = 0 } }, vm, context) {
    const copies = copiesNeeded(vm, context.fleet);
    const [needCpuCount, needMiB] = [
      resources.cpu.need(vm) * copies,
      resources.ram.need(vm) * copies,
    ];
    const figures = [...(cpu > 0 ? [resources.cpu] : []), ...(memory > 0 ? [resources.ram] : [])];
    return byUse(context, figures, (use) => {
      const cpuCount = Math.trunc(use.totalVCPUsAllocatable);
      const memoryMiB = Math.trunc(use.totalRAMAllocatableMB);
      const weights = (cpuCount > 0 ? cpu : 0) + (memoryMiB > 0 ? memory : 0);
      const cpuPart = cpuCount > 0 ? (cpu * (use.vcpusUsed + needCpuCount)) / cpuCount : 0;
      const memoryPart = memoryMiB > 0 ? (memory * (use.ramUsedMB + needMiB)) / memoryMiB : 0;
      return weights > 0 ? (cpuPart + memoryPart) / weights : 0;
    });
  },
});

const ramNow = lineKeys("ramUtilized", "Pct");

export const generalPurposeBalancing = defineWeigher({
  name: "vmware_general_purpose_balancing",
  summary: "Scales the memory in use, on hosts that are not set aside for HANA.",
  params: lineParams(ramNow),
  needs: () => [utilization, capabilities],
  weighsAnyHost: true,
  prepare(params, _, context) {
    const [scale, isHana] = [scaleOf(boundsOf(params, ramNow)), hanaTest(context)];
    return byUse(context, [resources.ram], (use, host) =>
      isHana(host) === false ? scale(use.ramUtilizedPct) : 0,
    );
  },
});

const ramAfter = lineKeys("ramUtilizedAfter", "Pct");

export const hanaBinpacking = defineWeigher({
  name: "vmware_hana_binpacking",
  summary: "Scales the memory in use with the VM, on HANA hosts. It is 0 beyond the bounds.",
  params: lineParams(ramAfter),
  needs: () => [utilization, capabilities],
  weighsAnyHost: true,
  prepare(params, vm, context) {
    const bounds = boundsOf(params, ramAfter);
    const [lower = 0, upper = 0] = bounds;
    const [scale, isHana, after] = [
      scaleOf(bounds),
      hanaTest(context),
      pctAfter(resources.ram, vm),
    ];
    return byUse(context, [resources.ram], (use, host) => {
      const pct = after(use);
      return (pct - lower) * (pct - upper) <= 0 && isHana(host) ? scale(pct) : 0;
    });
  },
});

const terms = Object.entries(resources).flatMap(([name, resource]) =>
  ["", "After"].map((when) => ({
    resource,
    isAfter: when === "After",
    flag: `${name}${when}Enabled`,
    keys: lineKeys(`${name}Utilized${when}`, "Pct"),
  })),
);

const flags = Object.fromEntries(terms.map(({ flag }) => [flag, z.boolean().default(false)]));

export const resourceBalancing = defineWeigher({
  name: "shared_resource_balancing",
  summary: "Adds up the scaled use of CPU, memory and disk, as it is or with the VM.",
  params: z
    .strictObject({ ...flags, ...lineShape(...terms.map((it) => it.keys)) })
    .superRefine((params, context) => {
      for (const { flag, keys } of terms) if (params[flag]) requireSlope(params, keys, context);
    }),
  needs: () => [utilization],
  weighsAnyHost: true,
  prepare(params, vm, context) {
    const enabled = terms.filter(({ flag }) => params[flag]);
    const lines = enabled.map(({ resource, isAfter, keys }) => ({
      pctOf: isAfter ? pctAfter(resource, vm) : resource.of,
      scale: scaleOf(boundsOf(params, keys)),
    }));
    return byUse(context, [...new Set(enabled.map((it) => it.resource))], (use) => {
      let sum = 0;
      for (const { pctOf, scale } of lines) sum += scale(pctOf(use));
      return sum;
    });
  },
});
