import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { aHypervisor } from "../../../test/support/resources.ts";
import { vmDomain } from "../../core/domains/vms/domain.ts";
import { hostReportOf } from "../../core/domains/vms/host-report.ts";
import { VmKnowledgeBase } from "../../core/domains/vms/knowledge.ts";
import { readPlacementCall } from "../../core/domains/vms/placement-call.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { createLog } from "../log.ts";
import { JournalWriter } from "./journal-writer.ts";
import { Scheduler } from "./scheduler.ts";

const unavailable = (text) => ({ status: 503, message: expect.stringContaining(text) });

function aScheduler(...hosts) {
  const journal = {
    batches: [],
    outcome: Promise.resolve(),
    holdsOf: async () => [],
    commit: (batch) => journal.outcome.then(() => void journal.batches.push(batch)),
  };
  const clock = { now: 0 };
  const scheduler = new Scheduler({
    domain: vmDomain,
    knowledge: new VmKnowledgeBase(),
    writer: new JournalWriter(journal, createLog("silent")),
    claimMs: 1000,
    now: () => clock.now,
  });
  for (const host of hosts) {
    scheduler.ledger.putHost(hostReportOf(hypervisorKind.schema.parse(host)));
  }
  const place = (id) =>
    scheduler.place(readPlacementCall({ id, resources: { cpu: 1, memory: "1Gi" } }, () => id));
  return { scheduler, journal, place, clock };
}

test("does not answer before the fleet and its holds are in", async () => {
  await expect(aScheduler(aHypervisor("a")).place("vm")).rejects.toMatchObject(
    unavailable("still loading"),
  );
});

test("answers only once the claim is in the journal, and commits in groups", async () => {
  const { scheduler, journal, place } = aScheduler(aHypervisor("a"));
  await scheduler.open(journal);
  let finish;
  journal.outcome = new Promise((resolve) => (finish = resolve));
  const answers = Promise.all(["one", "two", "three"].map(place));
  expect(await Promise.race([answers, nextTurn().then(() => nextTurn("waiting"))])).toBe("waiting");
  finish();
  await answers;
  expect(journal.batches.map(({ holds }) => holds.length)).toEqual([3]);
});

test("a commit of unknown outcome answers 503, keeps its claim, and heals", async () => {
  const { scheduler, journal, place } = aScheduler(aHypervisor("a"));
  await scheduler.open(journal);
  journal.outcome = nextTurn()
    .then(() => nextTurn())
    .then(() => Promise.reject(new Error("full")));
  await expect(place("first")).rejects.toMatchObject(unavailable("cannot be written: full"));
  await expect(place("second")).rejects.toMatchObject(unavailable("cannot be written: full"));
  expect([...scheduler.ledger.claims.keys()]).toEqual(["first"]);

  journal.outcome = Promise.resolve();
  await scheduler.tick();
  expect(journal.batches).toMatchObject([{ holds: [{ key: "claim/first" }] }]);
  expect((await place("second")).hosts).toEqual(["a"]);
});

test("refuses to answer when most of the fleet is stale, rather than answer nothing", async () => {
  const status = { conditions: [{ type: "LibVirtConnection", status: "False" }] };
  const stale = ["b", "c"].map((name) => aHypervisor(name, { status }));
  const { scheduler, journal, place } = aScheduler(aHypervisor("a"), ...stale);
  await scheduler.open(journal);
  await expect(place("vm")).rejects.toMatchObject(unavailable("2 of 3 hosts are stale"));
});

test("a reservation starts and ends on time, with no tick in between", async () => {
  const { scheduler, journal, place, clock } = aScheduler(aHypervisor("a", { cpu: 8 }));
  await scheduler.open(journal);
  scheduler.ledger.putSlot({
    ...{ id: "slot", type: "committed", hosts: ["a"], size: { cpu: 8 }, keys: [], occupants: [] },
    ...{ startsAt: 100, endsAt: 200 },
  });
  const found = [];
  for (clock.now of [99, 100, 199, 200]) found.push((await place(`vm-${clock.now}`)).hosts);
  expect(found).toEqual([["a"], [], [], ["a"]]);
});
