import { hostReportOf } from "../../../core/domains/vms/host-report.ts";
import type { VmHostFacts } from "../../../core/domains/vms/vm.ts";
import { type Amounts, amountOf, minus, plus } from "../../../core/ledger/amounts.ts";
import type { Seating } from "../../../core/ledger/holds.ts";
import type { HostReport } from "../../../core/ledger/host.ts";
import type { Ledger } from "../../../core/ledger/ledger.ts";
import { hypervisorKind, zoneLabel } from "../../../core/resources/hypervisor.ts";
import type { TraceHost } from "./trace.ts";

/** What the fleet runs at one moment. */
export type Load = Readonly<{
  hostsUsed: number;
  cpuCount: number;
  memoryBytes: number;
  /** The physical memory of the hosts that run anything. */
  usedHostBytes: number;
}>;

type Report = HostReport<VmHostFacts>;

/** Stands in for the hosts: starts and stops VMs, and tells the ledger as an agent would. */
export class PlayedFleet {
  /** The most that any one host has had allocated, over what it physically has. */
  readonly peakOvercommit = { cpu: 0, memory: 0 };
  readonly #ledger: Ledger<VmHostFacts>;
  readonly #load = { hostsUsed: 0, cpuCount: 0, memoryBytes: 0, usedHostBytes: 0 };

  constructor(ledger: Ledger<VmHostFacts>, hosts: readonly TraceHost[]) {
    this.#ledger = ledger;
    for (const host of hosts) ledger.putHost(emptyReport(host));
  }

  get load(): Load {
    return { ...this.#load };
  }

  start(seating: Seating): void {
    const before = this.#reportOf(seating.host);
    const workloads = new Map(before.workloads).set(seating.workloadId, seating.charge);
    const seat = new Map(seating.cells.map(({ id, charge }) => [id, charge]));
    const seats = new Map(before.seats);
    if (seat.size > 0) seats.set(seating.workloadId, seat);
    const after = charged(before, { workloads, seats }, seating, plus);
    this.#report(before, after);
    for (const resource of ["cpu", "memory"] as const) {
      const ratio = amountOf(after.used, resource) / amountOf(after.physical, resource);
      if (ratio > this.peakOvercommit[resource]) this.peakOvercommit[resource] = ratio;
    }
  }

  stop(seating: Seating): void {
    const before = this.#reportOf(seating.host);
    const workloads = new Map(before.workloads);
    const seats = new Map(before.seats);
    for (const listed of [workloads, seats]) listed.delete(seating.workloadId);
    this.#report(before, charged(before, { workloads, seats }, seating, minus));
  }

  #reportOf(host: string): Report {
    const report = this.#ledger.reportOf(host);
    if (!report) throw new Error(`the ledger has lost the host ${host}`);
    return report;
  }

  #report(before: Report, after: Report): void {
    this.#ledger.putHost(after);
    const opened = Math.sign(after.workloads.size) - Math.sign(before.workloads.size);
    this.#load.hostsUsed += opened;
    this.#load.usedHostBytes += opened * amountOf(after.physical, "memory");
    this.#load.cpuCount += amountOf(after.used, "cpu") - amountOf(before.used, "cpu");
    this.#load.memoryBytes += amountOf(after.used, "memory") - amountOf(before.used, "memory");
  }
}

function charged(
  report: Report,
  { workloads, seats }: Pick<Report, "workloads" | "seats">,
  seating: Seating,
  apply: typeof plus,
): Report {
  const cells = report.cells.map((cell) => {
    const seat = seating.cells.find(({ id }) => id === cell.id);
    return seat ? { ...cell, used: apply(cell.used, seat.charge) } : cell;
  });
  return { ...report, used: apply(report.used, seating.charge), cells, workloads, seats };
}

function emptyReport({ name, zone, size, cells, overcommit }: TraceHost): Report {
  const room = (capacity: Amounts) => ({ capacity, allocation: { cpu: 0, memory: 0 } });
  return hostReportOf({
    apiVersion: hypervisorKind.apiVersion,
    kind: hypervisorKind.kind,
    metadata: { name, labels: zone === undefined ? {} : { [zoneLabel]: zone } },
    spec: { overcommit },
    status: { ...room(size), cells: cells.map((cell, cellID) => ({ cellID, ...room(cell) })) },
  });
}
