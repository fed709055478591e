import { nothing } from "../../core/ledger/amounts.ts";
import type { WorkloadHold } from "../../core/ledger/holds.ts";
import type { Host } from "../../core/ledger/host.ts";
import type { AnyScheduler } from "../../runtime/scheduler/scheduler.ts";
import type { HostDetail, HostHold, HostSummary } from "./formats.ts";

export function summaryOf(host: Host): HostSummary {
  const { name, zone, state, closed, capacity, used, held, free, workloads } = host;
  return { name, zone, state, closed, capacity, used, held, free, workloadCount: workloads.size };
}

export function detailOf(host: Host, ledger: AnyScheduler["ledger"]): HostDetail {
  const report = ledger.reportOf(host.name);
  const { holds, slots } = ledger.promisesOn(host.name);
  const groups = new Map(holds.map((hold) => [hold.workloadId, hold.groupId]));
  const vacancies = ledger.vacanciesOn(host.name);
  return {
    ...summaryOf(host),
    physical: host.physical,
    labels: Object.fromEntries(host.labels),
    traits: [...host.traits],
    cells: [...host.cells],
    workloads: Array.from(host.workloads, ([id, resources]) => {
      const seats = report?.seats?.get(id);
      const project = report?.owners?.get(id)?.project;
      return { id, resources, cells: seats && [...seats.keys()], project, group: groups.get(id) };
    }),
    holds: [
      ...holds.flatMap(shownHold),
      ...slots.map(({ id, type, size }): HostHold => {
        const vacant = vacancies.get(id) ?? nothing;
        return { kind: "reservation", id, type, resources: size, vacant };
      }),
    ],
  };
}

/** A tenancy takes no room, and a slot that is on its way here is listed as a slot. */
function shownHold(hold: WorkloadHold): HostHold[] {
  if (hold.kind === "tenancy") return [];
  const { workloadId: id, charge: resources } = hold;
  if (hold.kind === "claim") {
    return [{ kind: "claim", id, resources, expires: new Date(hold.expiresAt).toISOString() }];
  }
  const { subject, source, reason } = hold;
  return subject === "workload" ? [{ kind: "move", id, resources, source, reason }] : [];
}
