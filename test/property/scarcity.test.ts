import fc from "fast-check";
import { expect, test } from "vitest";
import { plainVm } from "../../src/core/domains/vms/vm.ts";
import { chargeHost, outsider } from "../../src/core/ledger/charge.ts";
import { fitting } from "../../src/core/ledger/fit.ts";
import { unknownHostReport } from "../../src/core/ledger/host.ts";
import { Ledger } from "../../src/core/ledger/ledger.ts";
import { sizeOf } from "../../src/core/ledger/scarcity/size-mix.ts";
import { Yardstick } from "../../src/core/ledger/scarcity/yardstick.ts";
import { Census } from "./census.ts";
import { between, oneOf } from "./fleets.ts";
import { events } from "./ledger-events.ts";
import { runs } from "./runs.ts";

const extent = (cpu, memory) => {
  const capacity = { cpu, memory };
  return { physical: capacity, capacity, used: {} };
};

const report = fc
  .array(fc.tuple(between(0, 24), between(0, 48)), { minLength: 1, maxLength: 4 })
  .map((cells) => ({
    ...unknownHostReport("host", undefined),
    ...extent(...cells.reduce((a, b) => [a[0] + b[0], a[1] + b[1]])),
    cells: cells.map((cell, id) => ({ id, ...extent(...cell) })),
  }));

const vm = fc.tuple(oneOf(1, 2, 4), oneOf(2, 3, 8), between(0, 3)).map(([cpu, bytes, cells]) => ({
  ...plainVm("vm", { cpu: cpu * (cells || 1), memory: bytes * (cells || 1) }),
  cells: new Array(cells).fill({ sharedCpus: cpu, dedicatedCpus: 0, memoryBytes: bytes }),
}));

const measure = ({ resources, cells }) => sizeOf(resources, cells.length);

/** The host once it has taken the VM, if it can. */
function claimed(host, claims, workload) {
  const fit = fitting(workload)(chargeHost(host, claims, [], outsider));
  if (fit.kind !== "fit") return undefined;
  return [...claims, { ...fit, kind: "claim", workloadId: `vm-${claims.length}` }];
}

test("the yardstick counts the places that claims would find, and those that one destroys", () => {
  const census = new Census();
  fc.assert(
    fc.property(report, vm, vm, (host, counted, taken) => {
      const yardstick = new Yardstick([{ key: "", size: measure(counted) }]);
      const gapsWith = (claims) => yardstick.gapsOf(chargeHost(host, claims, [], outsider));
      const before = gapsWith([]);
      let found = 0;
      for (let claims = claimed(host, [], counted); claims; found++) {
        claims = claimed(host, claims, counted);
      }
      // With a choice of several cells, taking the emptiest each time can miss the best count.
      const hasChoice = counted.cells.length > 1 && counted.cells.length < host.cells.length;
      if (hasChoice) expect(before[0]).toBeGreaterThanOrEqual(found);
      else expect(before[0]).toBe(found);

      const claims = claimed(host, [], taken);
      if (!claims) return;
      const lost = before[0] - gapsWith(claims)[0];
      census.note(lost > 0 ? "a place is lost" : "none is lost");
      expect([...yardstick.placesLost(measure(taken))(before)]).toEqual([lost]);
    }),
    runs(500),
  );
  expect(census.rarerThan(20, ["a place is lost", "none is lost"])).toEqual([]);
});

function play(ledger, sequence, afterEach = () => {}) {
  for (const [kind, value] of sequence) {
    if (kind === "wait") ledger.advance(ledger.now + value);
    else if (kind === "claim") ledger.claim({ ...value, expiresAt: ledger.now + 300_000 });
    else ledger[kind](value);
    afterEach();
  }
  return ledger;
}

function surveyed(ledger) {
  const { supplies, openHosts, fullness } = ledger.view().scarcity();
  const running = supplies.filter((it) => it.running !== 0);
  return {
    openHosts,
    fullness,
    running: running.sort((a, b) => a.size.amounts.cpu - b.size.amounts.cpu),
  };
}

test("a survey that follows every change, in a ledger and its fork, equals one made at the end", () => {
  const followed = (ledger, sequence) => play(ledger, sequence, () => ledger.view().scarcity());
  fc.assert(
    fc.property(events, events, events, (common, ours, theirs) => {
      const ledger = followed(new Ledger(0), common);
      const fork = ledger.fork();
      followed(ledger, ours);
      followed(fork, theirs);
      expect(surveyed(ledger)).toEqual(surveyed(play(new Ledger(0), [...common, ...ours])));
      expect(surveyed(fork)).toEqual(surveyed(play(new Ledger(0), [...common, ...theirs])));
    }),
    runs(60),
  );
});

test("the losses that a ledger and its fork remember are those that a fresh count gives", () => {
  // More than the book has pages for.
  const sizes = Array.from({ length: 40 }, (_, at) =>
    sizeOf({ cpu: 1 + (at % 4), memory: 1 + at }, 0),
  );
  const census = new Census();
  function compare(ledger, taken) {
    const fleet = ledger.view({ ...outsider, workload: { id: "v", resources: {} } });
    const { supplies, appraiser, placesLost } = fleet.scarcity();
    const worth = supplies.map((_, at) => 1 + at);
    const counted = (host) =>
      placesLost(taken)(host).reduce((sum, lost, at) => sum + lost * worth[at], 0);
    const remembered = fleet.hosts.map(appraiser(taken, worth));
    expect(remembered).toEqual(fleet.hosts.map(counted));
    if (remembered.some((loss) => loss > 0)) census.note("a loss");
    if (fleet.hosts.some((host) => host.ordinal < 0)) census.note("a host seen another way");
    const ordinals = ledger.hosts.map((host) => host.ordinal);
    expect(new Set(ordinals).size).toBe(ordinals.length);
  }
  fc.assert(
    fc.property(events, events, events, (common, ours, theirs) => {
      const ledger = play(new Ledger(0), common);
      const both = [ledger, ledger.fork()];
      for (const size of sizes.slice(0, 3))
        for (const each of both) each.countRequest(size.amounts, 0);
      const compareSome = () => {
        for (const each of both) for (const size of sizes.slice(0, 2)) compare(each, size);
      };
      play(both[0], ours, compareSome);
      for (const size of sizes) compare(ledger, size);
      play(both[1], theirs, compareSome);
    }),
    runs(30),
  );
  expect(census.rarerThan(20, ["a loss", "a host seen another way"])).toEqual([]);
});

test("of very many sizes, the survey follows those in demand today", () => {
  const ledger = new Ledger(0);
  const cpusFollowed = () =>
    ledger
      .view()
      .scarcity()
      .supplies.map(({ size }) => size.amounts.cpu);
  for (let cpu = 0; cpu < 40; cpu++) ledger.countRequest({ cpu: 2 ** cpu, memory: 1000 }, 0);
  expect(cpusFollowed()).toHaveLength(24);
  for (let request = 0; request < 8000; request++) ledger.countRequest({ cpu: 3, memory: 1 }, 0);
  expect(cpusFollowed()).toEqual([3]);
});

test.each([
  {
    name: "huge pages alone",
    takes: { cpu: 1, memory: 2 ** 30, "hugepages-1Gi": 2 ** 30 },
    want: 3,
  },
  { name: "memory outside the pools", takes: { cpu: 1, memory: 2 ** 39 }, want: 3 },
  {
    name: "pinned CPUs, with the shared ones all taken",
    takes: { pcpu: 4, memory: 8 },
    cpu: 0,
    want: 2,
  },
  { name: "a device that the host lacks", takes: { cpu: 1, memory: 8, gpu: 1 }, want: 0 },
  { name: "no disk", takes: { cpu: 16, memory: 8, DISK_GB: 10 }, want: 4 },
])("the yardstick counts $name", ({ takes, cpu = 64, want }) => {
  const capacity = { cpu, pcpu: 8, memory: 2 ** 41, "hugepages-1Gi": 3 * 2 ** 30 };
  const host = { ...unknownHostReport("host", undefined), physical: capacity, capacity };
  const yardstick = new Yardstick([{ key: "", size: sizeOf(takes, 0) }]);
  expect(yardstick.gapsOf(chargeHost(host, [], [], outsider))[0]).toBe(want);
});
