import { vmDomain } from "../../src/core/domains/vms/domain.ts";
import { defineWeigher, type VmHost } from "../../src/core/domains/vms/vm.ts";
import { compilePipeline } from "../../src/core/engine/pipeline.ts";

type Need = Readonly<{ cpu: number; memory: number }>;
type Hosts = Readonly<{ all: readonly VmHost[]; fitting: readonly VmHost[] }>;
type Policy = (need: Need, hosts: Hosts) => (host: VmHost) => number;

const most = (hosts: readonly VmHost[], figure: (host: VmHost) => number) =>
  hosts.reduce((top, host) => Math.max(top, figure(host)), 0);

const novaWith =
  (sign: number): Policy =>
  (_, { fitting }) => {
    const cpus = most(fitting, (host) => host.freeCpuCount);
    const bytes = most(fitting, (host) => host.freeBytes);
    return (host) => sign * (host.freeCpuCount / cpus + host.freeBytes / bytes);
  };

/** A formula over the CPUs and the memory that are used once the VM is there. */
const byUse =
  (formula: (cpus: number, bytes: number, host: VmHost) => number): Policy =>
  ({ cpu, memory }) =>
  (host) =>
    formula(
      host.cpuCount - host.freeCpuCount + cpu,
      host.memoryBytes - host.freeBytes + memory,
      host,
    );

/** kube-scheduler counts in whole percent. */
const meanPercent = (cpus: number, bytes: number, { cpuCount, memoryBytes }: VmHost) =>
  Math.floor((Math.floor((100 * cpus) / cpuCount) + Math.floor((100 * bytes) / memoryBytes)) / 2);

/** A formula over what is free and what is asked for, as shares of the fleet's largest host. */
const byVectors =
  (formula: (free: Need, asked: Need) => number): Policy =>
  ({ cpu, memory }, { all }) => {
    const cpus = most(all, (host) => host.cpuCount);
    const bytes = most(all, (host) => host.memoryBytes);
    const asked = { cpu: cpu / cpus, memory: memory / bytes };
    return (host) =>
      formula({ cpu: host.freeCpuCount / cpus, memory: host.freeBytes / bytes }, asked);
  };

const dot = (a: Need, b: Need) => a.cpu * b.cpu + a.memory * b.memory;

/** The scoring formulas alone, without the peers' other weighers, sampling or random ties. */
const policies: Record<string, Policy> = {
  "nova-spread": novaWith(1),
  "nova-stack": novaWith(-1),
  "kube-default": byUse((cpus, bytes, host) => {
    const imbalance = Math.abs(cpus / host.cpuCount - bytes / host.memoryBytes);
    const left = meanPercent(host.cpuCount - cpus, host.memoryBytes - bytes, host);
    return left + Math.floor((1 - imbalance / 2) * 100);
  }),
  "kube-most": byUse(meanPercent),
  "cortex-spread": byUse((_, bytes, host) => -bytes / host.memoryBytes),
  "cortex-pack": byUse((_, bytes, host) => bytes / host.memoryBytes),
  "first-fit": () => () => 0,
  "best-fit": byVectors((free) => -free.cpu - free.memory),
  dot: byVectors(dot),
  cosine: byVectors((free, asked) => dot(free, asked) / Math.sqrt(dot(free, free))),
};

/** The engine's guards see to fit and groups, so the policy is all that this lists. */
export function pipelineOf(name: string) {
  const weigher = defineWeigher({
    name,
    prepare(_, { resources: { cpu, memory } }, { fleet, survivors }) {
      const score = policies[name]({ cpu, memory }, { all: fleet.hosts, fitting: survivors });
      // Rounding lets near scores tie, and the scale keeps tanh from flattening 200 points.
      return (host) => Math.round(score(host) * 1e9) / 1e12;
    },
  });
  const spec = { schedulingDomain: "nova", type: "filter-weigher", weighers: [{ name }] } as const;
  return compilePipeline(name, spec, { ...vmDomain, weighers: [weigher] });
}
