import { setMaxListeners } from "node:events";
import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { inMemory } from "../../src/adapters/sqlite/database.ts";
import { SqliteStore } from "../../src/adapters/store/sqlite-store.ts";
import { vmDomain } from "../../src/core/domains/vms/domain.ts";
import { hostReportOf } from "../../src/core/domains/vms/host-report.ts";
import { readPlacementCall } from "../../src/core/domains/vms/placement-call.ts";
import { parse } from "../../src/core/problems.ts";
import { seeded } from "../../src/core/random.ts";
import { hypervisorKind } from "../../src/core/resources/hypervisor.ts";
import { reservationKind } from "../../src/core/resources/reservation.ts";
import { ReservationReconciler } from "../../src/features/reservations/reconciler.ts";
import { createLog } from "../../src/runtime/log.ts";
import { Mirror } from "../../src/runtime/mirror.ts";
import { JournalWriter } from "../../src/runtime/scheduler/journal-writer.ts";
import { ReservationBook } from "../../src/runtime/scheduler/reservation-book.ts";
import { Scheduler } from "../../src/runtime/scheduler/scheduler.ts";
import { readyOf } from "../support/limes.ts";
import { aHypervisor, aReservation } from "../support/resources.ts";
import { Census } from "./census.ts";
import { between, oneOf } from "./fleets.ts";
import { runs } from "./runs.ts";

const log = createLog("silent");
const hosts = ["a", "b", "c"];
const projects = ["red", "blue", "bare", "stranger"];
const [hostCpus, bareCpus] = [16, 8];
const sizeOf = (cpu) => ({ cpu, memory: `${cpu}Gi` });
const sum = (items) => items.reduce((all, { cpu }) => all + cpu, 0);

const cpus = oneOf(2, 4, 4, 8);
const events = fc.array(
  fc.oneof(
    { weight: 3, arbitrary: fc.tuple(fc.constant("reserve"), oneOf("red", "blue"), cpus) },
    { weight: 5, arbitrary: fc.tuple(fc.constant("boot"), oneOf(...projects), cpus) },
    { weight: 4, arbitrary: fc.tuple(oneOf("report", "report", "remove"), between(0, 99)) },
    { weight: 4, arbitrary: fc.tuple(fc.constant("wait"), between(1, 12)) },
    { weight: 1, arbitrary: fc.tuple(fc.constant("succeed")) },
  ),
  { minLength: 20, maxLength: 40 },
);

/** The real reconciler and scheduler, over a store whose writes and watches lag at random. */
async function aSite(seed, census) {
  const random = seeded(seed);
  const store = new SqliteStore(inMemory);
  const end = new AbortController();
  setMaxListeners(0, end.signal);
  const kept = { epoch: 0, holds: new Map() };
  const vms = [];
  const running = [];
  let [leader, serial] = [undefined, 0];
  async function lag() {
    for (let turns = random() * 8; turns > 1; turns--) await turn();
  }
  const lagging = {
    list: (...args) => store.list(...args),
    patch: (...args) => lag().then(() => store.patch(...args)),
    watch(kind, after, onChange, signal) {
      let queue = Promise.resolve();
      const late = (change) => {
        queue = queue.then(lag).then(() => onChange(change));
      };
      return store.watch(kind, after, late, signal);
    },
  };

  function report(name) {
    const here = vms.filter((it) => it.host === name && it.isRunning);
    const instances = here.map(({ id, cpu }) => ({ id, resources: sizeOf(cpu) }));
    const servers = here.map(({ id, project }) => ({ id, project }));
    const status = { allocation: sizeOf(sum(here)), instances, berth: { servers } };
    const hypervisor = aHypervisor(name, { ...sizeOf(hostCpus), status });
    leader.ledger.putHost(hostReportOf(parse(hypervisorKind.schema, hypervisor)));
  }

  /** The former leader is not told, and goes on with all that it was doing. */
  async function succeed() {
    const epoch = ++kept.epoch;
    const journal = {
      holdsOf: async () => [...kept.holds.values()],
      async commit({ holds }) {
        await lag();
        census.note("a former leader is fenced", epoch < kept.epoch);
        if (epoch < kept.epoch) throw new Error("superseded");
        for (const { key, hold } of holds) kept.holds[hold ? "set" : "delete"](key, hold);
      },
    };
    const writer = new JournalWriter(journal, log);
    leader = new Scheduler({
      domain: vmDomain,
      knowledge: {},
      writer,
      claimMs: 1e9,
      now: Date.now,
    });
    const book = new ReservationBook(leader.ledger);
    await new Mirror(lagging, reservationKind, book.set.bind(book), log).start(end.signal);
    for (const name of hosts) report(name);
    await leader.open(journal);
    const parts = { store: lagging, scheduler: leader, book, pipeline: "pack", log };
    running.push(new ReservationReconciler(parts, end.signal).run());
  }

  function create(project, cpu, spec) {
    const more = { targetHost: undefined, resources: sizeOf(cpu), ...spec };
    return store.create(reservationKind, aReservation(`r${++serial}`, { project, spec: more }));
  }

  /** From the store's statuses and the answers given, with none of the ledger's arithmetic. */
  async function promised() {
    const { items } = await store.list(reservationKind);
    const slots = items
      .filter((it) => it.status?.host && readyOf(it).status === "True")
      .map(({ spec, status }) => ({
        ...{ host: status.host, cpu: spec.resources.cpu },
        project: spec.committedResourceReservation.projectID,
      }));
    census.note(
      "one finds no room",
      items.some((it) => readyOf(it)?.reason === "NoHostsFound"),
    );
    return (host, project) => {
      const own = (all) => sum(all.filter((it) => it.host === host && it.project === project));
      return { reserved: own(slots), used: own(vms) };
    };
  }

  async function boot(project, cpu) {
    const id = `vm${++serial}`;
    const call = readPlacementCall({ id, project, resources: sizeOf(cpu) }, () => id);
    const placing = leader.place(call).then(({ decision, hosts: [host] }) => {
      census.note("a VM takes a slot", decision.claim?.slots);
      census.note(
        "the zone refuses",
        decision.explanation.reasons.some((it) => it.code === "zone-reserved"),
      );
      if (host) vms.push({ id, project, cpu, host, isRunning: false });
    });
    running.push(placing.catch(() => {}));
  }

  await create("bare", bareCpus, { availabilityZone: "az-a", berth: { scope: "zone" } });
  await succeed();
  return {
    ...{ succeed, boot, promised },
    reserve: (project, cpu) => create(project, cpu, { berth: { countsRunning: true } }),
    report(at) {
      const vm = vms[at % vms.length];
      if (!vm) return;
      vm.isRunning = true;
      report(vm.host);
    },
    remove(at) {
      const vm = vms[at % vms.length];
      if (!vm?.isRunning) return;
      vms.splice(vms.indexOf(vm), 1);
      report(vm.host);
    },
    async wait(turns) {
      for (let left = turns; left > 0; left--) await turn();
    },
    stop() {
      end.abort();
      return Promise.all(running).then(() => store.close());
    },
  };
}

test("racing reservations, VMs and leaders never promise a host or a zone more than it has", async () => {
  const census = new Census();
  await fc.assert(
    fc.asyncProperty(events, between(1, 1e6), async (sequence, seed) => {
      const site = await aSite(seed, census);
      try {
        for (const [event, ...args] of [...sequence, ["wait", 40]]) {
          await site[event](...args);
          const at = await site.promised();
          const needOf = ({ reserved, used }) => ({ cpu: Math.max(reserved, used) });
          const needs = hosts.map((host) => ({
            cpu: sum(projects.map((it) => needOf(at(host, it)))),
          }));
          for (const { cpu } of needs) expect(cpu).toBeLessThanOrEqual(hostCpus);
          const owed = Math.max(bareCpus - sum(hosts.map((host) => needOf(at(host, "bare")))), 0);
          expect(sum(needs) + owed).toBeLessThanOrEqual(hostCpus * hosts.length);
          census.note(
            "a host is full",
            needs.some(({ cpu }) => cpu === hostCpus),
          );
        }
      } finally {
        await site.stop();
      }
    }),
    runs(40),
  );
  const cases = ["a host is full", "a VM takes a slot", "the zone refuses", "one finds no room"];
  expect(census.rarerThan(5, [...cases, "a former leader is fenced"])).toEqual([]);
});
