import fc from "fast-check";
import { expect, test } from "vitest";
import { chargeHost, outsider } from "../../src/core/ledger/charge.ts";
import { hold, holdKey } from "../../src/core/ledger/holds.ts";
import { Ledger } from "../../src/core/ledger/ledger.ts";
import { Census } from "./census.ts";
import { events, groupIds, hostNames, slotKeys, workloadIds } from "./ledger-events.ts";
import { runs } from "./runs.ts";

/** Runs the events, and keeps beside the ledger what the store and the journal would. */
function live(sequence, census = new Census(), ledger = new Ledger(0)) {
  const kept = { now: 0, reports: new Map(), slots: new Map(), journal: new Map() };
  const keep = {
    putHost: (report) => kept.reports.set(report.name, report),
    deleteHost: (name) => kept.reports.delete(name),
    putSlot: (slot) => kept.slots.set(slot.id, slot),
    deleteSlot: (id) => kept.slots.delete(id),
  };
  for (const [kind, value] of sequence) {
    keep[kind]?.(value);
    if (kind === "wait") {
      kept.now += value;
      census.note("a claim expires", ledger.advance(kept.now).length);
    } else if (kind === "claim") ledger.claim({ ...value, expiresAt: kept.now + 300_000 });
    else ledger[kind](value);
    // Reading sorts the hosts, so later events must cope with both a sorted and an unsorted list.
    if (kind === "claim") ledger.view();
    for (const [key, changed] of ledger.takeChanges()) {
      census.note(`${key.split("/")[0]} ${changed ? "written" : "ended"} on ${kind}`);
      if (changed) kept.journal.set(key, JSON.stringify(changed));
      else kept.journal.delete(key);
    }
  }
  return { ledger, ...kept };
}

function restarted({ now, reports, slots, journal }) {
  const ledger = new Ledger(now);
  for (const slot of [...slots.values()].reverse()) ledger.putSlot(slot);
  for (const report of [...reports.values()].reverse()) ledger.putHost(report);
  ledger.restore([...journal.values()].reverse().map((text) => hold.parse(JSON.parse(text))));
  return ledger;
}

const viewpoints = [
  outsider,
  { ...outsider, keys: slotKeys },
  { ...outsider, emptyHosts: true },
  { ...outsider, overridesPlans: true },
  { ...outsider, ignoredSlotTypes: ["failover"] },
  ...workloadIds.map((id, at) => ({
    ...outsider,
    workload: { id, resources: { cpu: 4, memory: 8 } },
    keys: slotKeys.slice(at, at + 1),
  })),
];

const sorted = (items, keyOf) => items.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)));

// The rest of a host is its report, passed through.
const booksOf = ({ name, state, used, held, free, cells, openClaims }) => ({
  name,
  state,
  used,
  held: { cpu: 0, memory: 0, ...held },
  free,
  openClaims,
  cells: cells.map((cell) => cell.free),
});

function allThatIsSeen(ledger) {
  const fleet = ledger.view();
  return {
    counts: [ledger.hostCount, ledger.staleCount],
    holds: sorted(ledger.holds, holdKey),
    indexes: hostNames.map((name) => fleet.indexOf(name)),
    members: groupIds.map((id) => sorted(fleet.membersOf(id, ["v"]), (it) => it.id)),
    closed: ledger.hosts.map((host) => host.closed),
    running: workloadIds.map((id) => fleet.hostsRunning(id)),
    views: viewpoints.map((viewpoint) => {
      const { hosts, vacanciesFor } = ledger.view(viewpoint);
      const vacancies = slotKeys.map((key) =>
        sorted(vacanciesFor(key), (it) => it.host + it.slot.id).map((it) => [it.host, it.vacant]),
      );
      return { hosts: hosts.map(booksOf), vacancies };
    }),
  };
}

test("a ledger rebuilt from the store and the journal equals the one that lived through it", () => {
  const census = new Census();
  fc.assert(
    fc.property(events, (sequence) => {
      const state = live(sequence, census);
      const fresh = restarted(state);
      expect(fresh.takeChanges().size).toBe(0);
      expect(allThatIsSeen(fresh)).toEqual(allThatIsSeen(state.ledger));

      for (const ledger of [fresh, state.ledger]) ledger.advance(state.now + 240_000);
      expect(allThatIsSeen(fresh)).toEqual(allThatIsSeen(state.ledger));
    }),
    runs(150),
  );
  const cases = [
    "a claim expires",
    "claim ended on release",
    "claim ended on putHost",
    "tenancy written on claim",
    "tenancy written on deleteHost",
    "tenancy ended on wait",
  ];
  expect(census.rarerThan(10, cases)).toEqual([]);
});

test("a view, which rebuilds few hosts, equals charging every host from that viewpoint", () => {
  const census = new Census();
  fc.assert(
    fc.property(events, (sequence) => {
      const { ledger, now, reports, slots } = live(sequence);
      const active = sorted([...slots.values()], (it) => it.id).filter(
        (it) => it.startsAt <= now && now < it.endsAt,
      );
      census.note("a slot outside its time", active.length < slots.size);
      // The outsider comes again, as no view may leave a trace in the shared records.
      for (const viewpoint of [...viewpoints, outsider]) {
        const expected = [...reports.keys()].sort().map((name) => {
          const holds = ledger.holds.filter((it) => it.host === name && it.kind !== "closure");
          const here = active.filter((it) => it.hosts.includes(name));
          return chargeHost(reports.get(name), holds, here, viewpoint);
        });
        const { hosts } = ledger.view(viewpoint);
        expect(hosts.map(booksOf)).toEqual(expected.map(booksOf));
        for (const [at, { freeCpuCount }] of hosts.entries()) {
          const shared = ledger.hosts[at].freeCpuCount;
          census.note("more room for a workload", viewpoint.workload && freeCpuCount > shared);
        }
      }
    }),
    runs(150),
  );
  expect(census.rarerThan(10, ["a slot outside its time", "more room for a workload"])).toEqual([]);
});

test("a workload's own claim or move never counts against it", () => {
  fc.assert(
    fc.property(events, (sequence) => {
      const { ledger } = live(sequence);
      for (const viewpoint of viewpoints.filter((it) => it.workload)) {
        const before = ledger.view(viewpoint).hosts.map(booksOf);
        ledger.release(viewpoint.workload.id);
        ledger.endMove(viewpoint.workload.id);
        expect(ledger.view(viewpoint).hosts.map(booksOf)).toEqual(before);
      }
    }),
    runs(100),
  );
});

test("a fork starts as its ledger is, and then each lives as if the other were not there", () => {
  const after = (...sequences) =>
    allThatIsSeen(sequences.reduce((it, next) => live(next, undefined, it).ledger, new Ledger(0)));
  fc.assert(
    fc.property(events, events, events, (common, ours, theirs) => {
      const { ledger } = live(common);
      const fork = ledger.fork();
      expect(allThatIsSeen(fork)).toEqual(allThatIsSeen(ledger));
      live(ours, undefined, ledger);
      live(theirs, undefined, fork);
      expect(allThatIsSeen(ledger)).toEqual(after(common, ours));
      expect(allThatIsSeen(fork)).toEqual(after(common, theirs));
    }),
    runs(60),
  );
});
