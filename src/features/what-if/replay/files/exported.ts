import { z } from "zod";
import {
  type Amounts,
  amountOf,
  amounts,
  dedicatedCpu,
  mapAmounts,
} from "../../../../core/ledger/amounts.ts";
import type { Group } from "../../../../core/ledger/workload.ts";
import { formatQuantity } from "../../../../core/quantity.ts";
import { compareText } from "../../../../core/text.ts";
import { toCsv } from "../../../../runtime/cli/csv.ts";
import { isFurtherResource } from "./common-columns.ts";

const room = z.object({ physical: amounts, capacity: amounts });

/** What is read of a host in `/v1/hosts?detail`. */
export const listedHost = room.extend({
  name: z.string(),
  zone: z.string().optional(),
  cells: z.array(room),
  workloads: z.array(
    z.object({
      id: z.string(),
      resources: amounts.optional(),
      cells: z.array(z.int()).optional(),
      project: z.string().optional(),
      group: z.string().optional(),
    }),
  ),
});
export type ListedHost = z.output<typeof listedHost>;
export type GroupRule = Pick<Group, "policy" | "maxPerHost">;

/** A trace knows no pinning, so the CPUs that a host sets aside for it count among the others. */
function sizeOn({ capacity }: ListedHost, from: Amounts) {
  const pinned = dedicatedCpu in capacity ? amountOf(from, dedicatedCpu) : 0;
  return { cpu: amountOf(from, "cpu") + pinned, memory: amountOf(from, "memory") };
}

/** Where a host offers less than it has, what it offers. */
function physicalOf(host: ListedHost, { physical, capacity }: z.output<typeof room>) {
  const offered = (amount: number, name: string) => Math.min(amount, amountOf(capacity, name));
  return sizeOn(host, mapAmounts(physical, offered));
}

function furtherResources({ capacity }: ListedHost, from: Amounts): string {
  return Object.entries(from)
    .filter(([name, amount]) => isFurtherResource(name) && amount > 0 && name in capacity)
    .map(([name, amount]) => `${name}=${formatQuantity(amount)}`)
    .join("|");
}

export function hasFigures({ capacity }: ListedHost): boolean {
  return amountOf(capacity, "memory") > 0;
}

/** Rounded up, so that replay, which rounds capacity down, arrives at the same. */
function ratioOf(capacity: number, physical: number): number {
  return physical > 0 ? Math.ceil((capacity / physical) * 1e6 - 1e-3) / 1e6 : 1;
}

export function hostsFile(hosts: readonly ListedHost[]): string {
  const header = "name,cpu,memory,cellCpu,cellMemory,zone,cpuOvercommit,memoryOvercommit,resources";
  const rows = hosts.map((host) => {
    const [physical, capacity] = [physicalOf(host, host), sizeOn(host, host.capacity)];
    const cells = host.cells.map((cell) => physicalOf(host, cell));
    return [
      host.name,
      physical.cpu,
      formatQuantity(physical.memory),
      cells.map(({ cpu }) => cpu).join("|"),
      cells.map(({ memory }) => formatQuantity(memory)).join("|"),
      host.zone,
      ratioOf(capacity.cpu, physical.cpu),
      ratioOf(capacity.memory, physical.memory),
      furtherResources(host, host.capacity),
    ];
  });
  return toCsv(header.split(","), rows);
}

/** Each once, though a migrating VM is on two hosts. By id: host by host, they would pack too well. */
export function vmsOn(hosts: readonly ListedHost[]) {
  const all = hosts.flatMap((host) =>
    host.workloads.map(
      (vm) => [vm.id, { ...vm, host, ...sizeOn(host, vm.resources ?? {}) }] as const,
    ),
  );
  return [...new Map(all).values()].sort((a, b) => compareText(a.id, b.id));
}
export type ListedVm = ReturnType<typeof vmsOn>[number];

/** On a host of one cell every VM is seated, which does not say that it asked to be. */
function equalCellsOf({ cells = [], host, cpu, memory }: ListedVm): number | undefined {
  const count = host.cells.length > 1 ? cells.length : 0;
  return count > 0 && cpu % count === 0 && memory % count === 0 ? count : undefined;
}

export function workloadsFile(vms: readonly ListedVm[], rules: ReadonlyMap<string, GroupRule>) {
  const header = "id,cpu,memory,cells,group,policy,maxPerHost,project,zone,resources,host";
  const rows = vms.map((vm) => {
    const rule = vm.group === undefined ? undefined : rules.get(vm.group);
    return [
      vm.id,
      vm.cpu,
      formatQuantity(vm.memory),
      equalCellsOf(vm),
      rule && vm.group,
      rule?.policy,
      rule?.maxPerHost,
      vm.project,
      vm.host.zone,
      furtherResources(vm.host, vm.resources ?? {}),
      vm.host.name,
    ];
  });
  return toCsv(header.split(","), rows);
}
