import { type Amounts, amountOf, dedicatedCpu, nothing } from "../ledger/amounts.ts";
import type { Extent } from "../ledger/host.ts";

const weighed = ["cpu", dedicatedCpu, "memory"];

/** The share in use of a host's busiest resource: as it is, or with a workload added or taken off. */
export function loadOf(
  { capacity, used }: Extent,
  size: Amounts = nothing,
  sign: 1 | -1 = 1,
): number {
  let load = 0;
  for (const resource of weighed) {
    const whole = amountOf(capacity, resource);
    if (whole <= 0) continue;
    load = Math.max(load, (amountOf(used, resource) + sign * amountOf(size, resource)) / whole);
  }
  return load;
}
