import { z } from "zod";
import { amountOf } from "../../../ledger/amounts.ts";
import { defineWeigher, type NodeHost } from "../pod.ts";
import { ledgerName } from "../requests.ts";

/** The share that is taken once the pod is there. What a node does not have counts as full. */
function takenShare(capacity = 0, free = 0, need = 0): number {
  return capacity > 0 ? Math.min((capacity - free + need) / capacity, 1) : 1;
}

const cpuShare = ({ capacity, free }: NodeHost, need: number) =>
  takenShare(capacity.millicpu, free.millicpu, need);

const memoryShare = ({ memoryBytes, freeBytes }: NodeHost, need: number) =>
  takenShare(memoryBytes, freeBytes, need);

export const leastAllocated = defineWeigher({
  name: "leastallocated",
  summary: "The share of CPU, memory and, at half their weight, the pod count that is left free.",
  prepare(_, { resources: { millicpu = 0, memory = 0 } }) {
    return (node) => {
      // Without the pod count, all pods that request nothing would go to one node.
      const pods = takenShare(node.capacity.pods, node.free.pods, 1);
      return 1 - 0.4 * (cpuShare(node, millicpu) + memoryShare(node, memory)) - 0.2 * pods;
    };
  },
});

export const balancedAllocation = defineWeigher({
  name: "balancedallocation",
  summary: "Minus half the gap between the shares of CPU and of memory that would be taken.",
  prepare(_, { resources: { millicpu = 0, memory = 0 } }) {
    if (millicpu + memory === 0) return undefined;
    return (node) => -Math.abs(cpuShare(node, millicpu) - memoryShare(node, memory)) / 2;
  },
});

export const binpack = defineWeigher({
  name: "binpack",
  summary: "The mean share that would be taken of each resource that the pod requests.",
  params: z.strictObject({ resourceWeights: z.record(z.string(), z.number().min(0)).default({}) }),
  prepare({ resourceWeights }, { resources }) {
    const weights = new Map(
      Object.entries(resourceWeights).map(([resource, weight]) => [ledgerName(resource), weight]),
    );
    const terms = Object.entries(resources).map(([resource, need]) => {
      const weight = weights.get(resource) ?? (resource === "pods" ? 0 : 1);
      return { resource, need, weight: need > 0 ? weight : 0 };
    });
    const whole = terms.reduce((sum, { weight }) => sum + weight, 0);
    if (whole === 0) return undefined;
    return ({ capacity, free }) => {
      let sum = 0;
      for (const { resource, need, weight } of terms) {
        sum += weight * takenShare(amountOf(capacity, resource), amountOf(free, resource), need);
      }
      return sum / whole;
    };
  },
});
