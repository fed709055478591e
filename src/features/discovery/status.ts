import { hostReportOf } from "../../core/domains/vms/host-report.ts";
import { type Amounts, isPool, mapAmounts, nothing, plus } from "../../core/ledger/amounts.ts";
import { formatQuantity } from "../../core/quantity.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { compareText } from "../../core/text.ts";
import { type HostSettings, layoutOf } from "./layout.ts";
import type { Survey } from "./survey.ts";
import { usageOf } from "./usage.ts";

/** The status fields that discovery fills, as they are written. Equal hosts give equal JSON. */
export type DiscoveredStatus = ReturnType<typeof statusOf>;

const total = (parts: readonly Amounts[]) => parts.reduce(plus, nothing);

function quantityOf(resource: string, amount: number): string {
  if (!Number.isSafeInteger(amount))
    throw new Error(`the ${resource} adds up to too much to be true`);
  return resource === "memory" || isPool(resource) ? formatQuantity(amount) : String(amount);
}

function quantities(amounts: Amounts): Record<string, string> {
  const entries = Object.entries(amounts).sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(entries.map(([name, amount]) => [name, quantityOf(name, amount)]));
}

/** Asks the ledger's own reader, so that there is one rule for overcommit. */
function overcommitted(capacity: Amounts, overcommit: Amounts): Amounts {
  const { apiVersion, kind } = hypervisorKind;
  const host = { apiVersion, kind, metadata: { name: "" }, spec: { overcommit } };
  return hostReportOf({ ...host, status: { capacity } }).capacity;
}

function roomOf(capacity: Amounts, uses: readonly Amounts[], overcommit: Amounts) {
  return {
    capacity: quantities(capacity),
    effectiveCapacity: quantities(overcommitted(capacity, overcommit)),
    allocation: quantities(total([mapAmounts(capacity, () => 0), ...uses])),
  };
}

export function statusOf(survey: Survey, settings: HostSettings, overcommit: Amounts = nothing) {
  const layout = layoutOf(survey, settings);
  const { cpus, memoryBytes } = layout;
  const cells = layout.hasRealCells ? layout.cells : undefined;
  const guests = survey.guests
    .toSorted((a, b) => compareText(a.id, b.id))
    .map((guest) => ({ guest, ...usageOf(guest, layout) }));
  const capacity = total(layout.cells.map((cell) => cell.capacity));
  return {
    libVirtVersion: survey.libvirtVersion ?? "unknown",
    hypervisorVersion: survey.hypervisorVersion ?? "unknown",
    operatingSystem: survey.operatingSystem,
    capabilities: {
      cpuArch: survey.capabilities.arch,
      cpus: cpus === undefined ? undefined : quantityOf("cpu", cpus),
      memory: memoryBytes === undefined ? undefined : quantityOf("memory", memoryBytes),
    },
    domainCapabilities: survey.domainCapabilities,
    ...roomOf(
      capacity,
      guests.map((it) => it.total),
      overcommit,
    ),
    cells: cells?.map(({ id, capacity }) => ({
      cellID: id,
      ...roomOf(
        capacity,
        guests.map((it) => it.byCell.get(id) ?? nothing),
        overcommit,
      ),
    })),
    numInstances: guests.length,
    instances: guests.map(({ guest: { id, name, active }, total, byCell }) => {
      const shares = (cells ?? []).flatMap(({ id: cellID }) => {
        const share = byCell.get(cellID);
        return share ? { cellID, resources: quantities(share) } : [];
      });
      return { id, name, active, resources: quantities(total), berth: { cells: shares } };
    }),
  };
}
