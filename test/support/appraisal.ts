import { vmDomain } from "../../src/core/domains/vms/domain.ts";
import { hostReportOf } from "../../src/core/domains/vms/host-report.ts";
import { VmKnowledgeBase } from "../../src/core/domains/vms/knowledge.ts";
import { readPlacementCall } from "../../src/core/domains/vms/placement-call.ts";
import { planDrain } from "../../src/core/planner/drain.ts";
import { hypervisorKind } from "../../src/core/resources/hypervisor.ts";
import { reservationKind } from "../../src/core/resources/reservation.ts";
import { createLog } from "../../src/runtime/log.ts";
import { Appraiser } from "../../src/runtime/moves/appraiser.ts";
import { JournalWriter } from "../../src/runtime/scheduler/journal-writer.ts";
import { ReservationBook } from "../../src/runtime/scheduler/reservation-book.ts";
import { Scheduler } from "../../src/runtime/scheduler/scheduler.ts";

/** A real scheduler and appraiser over these Hypervisors, with a store and a journal in memory. */
export async function startAppraising(hypervisors, cloud = undefined) {
  const objects = new Map();
  const entries = [];
  const journal = {
    holdsOf: async () => [],
    commit: async (batch) => void entries.unshift(...batch.entries.toReversed()),
    search: async ({ workloadId }) =>
      entries.map((it) => it.decision).filter((it) => it.workloadId === workloadId),
    get: async (id) => entries.find((it) => it.decision.id === id),
  };
  const scheduler = new Scheduler({
    domain: vmDomain,
    knowledge: new VmKnowledgeBase(),
    writer: new JournalWriter(journal, createLog("silent")),
    claimMs: 60_000,
    now: Date.now,
  });
  const store = { get: async ({ name }) => objects.get(name) };
  const reservations = new ReservationBook(scheduler.ledger);
  const pipelines = { vms: "keep-order", slots: "spread" };
  const appraiser = new Appraiser({ scheduler, store, journal, cloud, reservations, pipelines });
  function report(hypervisor) {
    objects.set(hypervisor.metadata.name, hypervisor);
    scheduler.ledger.putHost(hostReportOf(hypervisorKind.schema.parse(hypervisor)));
  }
  hypervisors.forEach(report);
  await scheduler.open(journal);
  const survey = (options = {}) =>
    appraiser.survey({ signal: new AbortController().signal, ...options });

  return {
    ...{ scheduler, appraiser, report, survey },
    reserve: (it) => reservations.set(it.metadata.name, reservationKind.schema.parse(it)),
    place: (body) => scheduler.place(readPlacementCall(body, () => body.id)),
    /** The appraisal of a host and the plan for it, with each target by the id of what goes there. */
    async drain(host, options = {}) {
      const appraisal = await survey(options).host(host);
      const board = scheduler.fork();
      const plan = await planDrain(board, appraisal.items, { lastResort: new Set(), breathe() {} });
      return {
        ...appraisal,
        board,
        blockers: [...appraisal.blockers, ...plan.blockers],
        targets: Object.fromEntries(plan.steps.map((it) => [it.item.workload.id, it.target])),
        unchecked: plan.steps.flatMap((it) => it.unchecked),
      };
    },
  };
}
