import type { Host } from "../ledger/host.ts";

export const blockLength = 128;

/** Kept, so that the compiler cannot drop the reads. */
const sink = new Float64Array(1);

/**
 * Reads a block of hosts ahead. Records lie wherever their last update left them, and steps
 * would wait for memory one host at a time. A bare loop has many loads under way at once.
 */
export function prefetch(hosts: readonly Host[], start: number): void {
  let sum = 0;
  for (let at = start; at < start + blockLength && at < hosts.length; at++) {
    const host = hosts[at];
    if (host && typeof host.facts === "object") {
      sum += host.memoryBytes + host.freeBytes + host.freeOrdinaryBytes;
    }
  }
  sink[0] = sum;
}
