import type { Host } from "../ledger/host.ts";

/** The smallest and largest of some hosts. One that lacks a resource is not the smallest in it. */
export class SizeRange {
  fewestCpus = Number.POSITIVE_INFINITY;
  mostCpus = 0;
  fewestBytes = Number.POSITIVE_INFINITY;
  mostBytes = 0;

  add({ cpuCount, memoryBytes }: Host): void {
    if (cpuCount < this.fewestCpus && cpuCount > 0) this.fewestCpus = cpuCount;
    if (cpuCount > this.mostCpus) this.mostCpus = cpuCount;
    if (memoryBytes < this.fewestBytes && memoryBytes > 0) this.fewestBytes = memoryBytes;
    if (memoryBytes > this.mostBytes) this.mostBytes = memoryBytes;
  }
}
