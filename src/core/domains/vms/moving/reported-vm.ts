import {
  type Amounts,
  amountOf,
  dedicatedCpu,
  isPool,
  pageBytesOf,
} from "../../../ledger/amounts.ts";
import type { HostReport } from "../../../ledger/host.ts";
import type { GuestCell } from "../../../ledger/workload.ts";
import { diskClass } from "../resource-classes.ts";
import type { Vm } from "../vm.ts";

export type Shape = Pick<Vm, "resources" | "storage" | "cells">;

/** What a VM would have to ask for, to get what its host says that it uses. */
export function reportedShape(host: HostReport<unknown>, id: string): Shape | undefined {
  const use = host.workloads.get(id);
  if (!use) return undefined;
  const { [diskClass]: disk, [dedicatedCpu]: _pinned, ...rest } = use;
  const { sharedCpus, dedicatedCpus } = cellOf(use, host);
  return {
    resources: {
      ...Object.fromEntries(Object.entries(rest).filter(([name]) => !isPool(name))),
      cpu: sharedCpus + dedicatedCpus,
    },
    storage: disk ? { [diskClass]: disk } : undefined,
    cells: boundShares(host, id, use).map((share) => cellOf(share, host)),
  };
}

/** On a host of one cell every VM is seated, which does not say that it asked to be. */
function boundShares({ seats, cells }: HostReport<unknown>, id: string, use: Amounts): Amounts[] {
  const shares = [...(seats?.get(id)?.values() ?? [])];
  const boundBytes = shares.reduce((sum, share) => sum + amountOf(share, "memory"), 0);
  if (cells.length > 1 && boundBytes > 0 && boundBytes === amountOf(use, "memory")) return shares;
  return amountOf(use, dedicatedCpu) > 0 || Object.keys(use).some(isPool) ? [use] : [];
}

function cellOf(share: Amounts, host: HostReport<unknown>): GuestCell {
  const dedicatedCpus = amountOf(share, dedicatedCpu);
  // Where no CPUs are set aside, the pinned ones are among `cpu` too.
  const countedTwice = dedicatedCpu in host.capacity ? 0 : dedicatedCpus;
  const pool = Object.keys(share).find(isPool);
  return {
    sharedCpus: Math.max(amountOf(share, "cpu") - countedTwice, 0),
    dedicatedCpus,
    memoryBytes: amountOf(share, "memory"),
    pageSize: pool === undefined ? undefined : pageBytesOf(pool),
  };
}
