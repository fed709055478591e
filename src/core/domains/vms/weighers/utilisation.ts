import { z } from "zod";
import { amountOf } from "../../../ledger/amounts.ts";
import { copiesNeeded } from "../groups.ts";
import { defineWeigher } from "../vm.ts";

export const resourceWeights = (weight: z.ZodNumber) =>
  z.strictObject({
    resourceWeights: z
      .strictObject({ cpu: weight.optional(), memory: weight.optional() })
      .refine((weights) => Object.keys(weights).length > 0, "must weigh cpu, memory or both"),
  });

export const binpack = defineWeigher({
  name: "kvm_binpack",
  summary: "The share that is used or held once the VM is there. A negative multiplier spreads.",
  params: resourceWeights(z.number().positive()),
  prepare({ resourceWeights: { cpu = 0, memory = 0 } }, vm, { fleet }) {
    const copies = copiesNeeded(vm, fleet);
    const needCpuCount = amountOf(vm.resources, "cpu") * copies;
    const needBytes = amountOf(vm.resources, "memory") * copies;
    return ({ cpuCount, freeCpuCount, memoryBytes, freeBytes }) => {
      let sum = 0;
      let weights = 0;
      if (cpu > 0 && cpuCount > 0) {
        sum += cpu * ((cpuCount - freeCpuCount + needCpuCount) / cpuCount);
        weights += cpu;
      }
      if (memory > 0 && memoryBytes > 0) {
        sum += memory * ((memoryBytes - freeBytes + needBytes) / memoryBytes);
        weights += memory;
      }
      return weights > 0 ? sum / weights : 0;
    };
  },
});

export const preferSmallerHosts = defineWeigher({
  name: "kvm_prefer_smaller_hosts",
  summary: "1 for the smallest of the acceptable hosts, down to 0 for the largest.",
  params: resourceWeights(z.number().min(0)),
  prepare({ resourceWeights: { cpu = 0, memory = 0 } }, _, { sizes }) {
    const { fewestCpus, mostCpus, fewestBytes, mostBytes } = sizes;
    const cpuWeight = mostCpus > fewestCpus ? cpu : 0;
    const memoryWeight = mostBytes > fewestBytes ? memory : 0;
    return ({ cpuCount, memoryBytes }) => {
      let sum = 0;
      let weights = 0;
      if (cpuWeight > 0 && cpuCount > 0) {
        sum += cpuWeight * (1 - (cpuCount - fewestCpus) / (mostCpus - fewestCpus));
        weights += cpuWeight;
      }
      if (memoryWeight > 0 && memoryBytes > 0) {
        sum += memoryWeight * (1 - (memoryBytes - fewestBytes) / (mostBytes - fewestBytes));
        weights += memoryWeight;
      }
      return weights > 0 ? sum / weights : 0;
    };
  },
});

export const bestFit = defineWeigher({
  name: "best_fit",
  summary: "Minus the CPU and memory left free, each as a share of the largest acceptable host.",
  prepare(_, { resources }, { sizes }) {
    const { mostCpus, mostBytes } = sizes;
    const [needCpuCount, needBytes] = [amountOf(resources, "cpu"), amountOf(resources, "memory")];
    return ({ freeCpuCount, freeBytes }) =>
      -(
        shareOf(freeCpuCount - needCpuCount, mostCpus) + shareOf(freeBytes - needBytes, mostBytes)
      ) / 2;
  },
});

export const mostFree = defineWeigher({
  name: "most_free",
  summary: "The mean share of the host's own CPU and memory that is left free.",
  prepare(_, { resources }) {
    const [needCpuCount, needBytes] = [amountOf(resources, "cpu"), amountOf(resources, "memory")];
    return ({ cpuCount, freeCpuCount, memoryBytes, freeBytes }) =>
      (shareOf(freeCpuCount - needCpuCount, cpuCount) +
        shareOf(freeBytes - needBytes, memoryBytes)) /
      2;
  },
});

const shareOf = (part: number, whole: number) => (whole > 0 ? part / whole : 0);
