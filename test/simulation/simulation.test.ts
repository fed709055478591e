import { readdirSync, readFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { Ledger } from "../../src/core/ledger/ledger.ts";
import { ZoneBook } from "../../src/core/ledger/zone-book.ts";
import { Allowance } from "../../src/features/maintenance/allowance.ts";
import { Waitlist } from "../../src/features/moves/waitlist.ts";
import { ReservationWriter } from "../../src/features/reservations/writer.ts";
import { Census } from "../property/census.ts";
import { simulate } from "./simulate.ts";

afterEach(() => vi.restoreAllMocks());

const interesting = [
  ...["built", "create refused", "deletion of a busy VM", "repeated request", "evacuation"],
  ...["claim in a slot", "slot move", "zone hold", "host refused as group-member-there"],
  ...["drain ended while Ready", "drain ended while Draining", "rebalancing", "migration done"],
  ...["migration failed", "move cancelled under way", "claim released on Nova's word"],
  ...["crash", "freeze", "outage", "write conflict", "slow answer from store"],
  ...["watch dropped", "watch expired", "lost event", "repeated event"],
  ...["failed call to cloud", "call to journal of unknown outcome"],
];

test("no rule is broken in these seeds, in which all that is of interest happens", async () => {
  const census = new Census();
  // Any change to the product may change what a seed meets.
  const isShort = () => census.rarerThan(2, interesting).length > 0;
  for (let seed = 1; seed <= 20 || (seed <= 100 && isShort()); seed++) {
    const { violation, counts } = await simulate(seed);
    expect(violation, `npm run simulate -- --seed ${seed}`).toBeUndefined();
    for (const event of counts.keys()) census.note(event);
  }
  expect(census.rarerThan(2, interesting)).toEqual([]);
});

test("a seed gives the same trace each time, whatever ran in between", async () => {
  async function traceOf(seed) {
    const lines = [];
    await simulate(seed, { onLine: (line) => lines.push(line) });
    return lines;
  }
  const [first, other] = [await traceOf(3), await traceOf(4)];
  expect(first.length).toBeGreaterThan(50);
  expect(other).not.toEqual(first);
  expect(await traceOf(3)).toEqual(first);
});

const disable = (kind, method, result = undefined) =>
  vi.spyOn(kind.prototype, method).mockReturnValue(result);

/** Changes the arguments or the result of a method. */
function distort(kind, method, change) {
  const original = kind.prototype[method];
  vi.spyOn(kind.prototype, method).mockImplementation(function (...given) {
    return change(original.bind(this), ...given);
  });
}

test.each([
  {
    fault: "claims take no room",
    rule: "overbooked",
    only: ["burst"],
    plant: () => distort(Ledger, "claim", (claim, it) => claim({ ...it, charge: {} })),
  },
  {
    fault: "slots take no room",
    rule: "slot broken",
    only: ["slot", "burst"],
    plant: () => disable(Ledger, "putSlot"),
  },
  {
    fault: "zones owe nothing",
    rule: "zone hold broken",
    only: ["zoneHold"],
    plant: () => disable(ZoneBook, "roomFor", new Map()),
  },
  {
    fault: "groups have no members",
    rule: "group broken",
    only: ["burst"],
    plant: () => distort(Ledger, "view", (view, it) => ({ ...view(it), membersOf: () => [] })),
  },
  {
    fault: "closures never end",
    rule: "leak",
    only: ["drain"],
    plant: () => disable(Ledger, "reopen"),
  },
  {
    fault: "no budget objects",
    rule: "budget exceeded",
    only: ["drain"],
    plant: () => disable(Allowance, "objection"),
  },
  {
    fault: "no move waits its turn",
    rule: "move limit exceeded",
    only: ["descheduling"],
    plant: () => disable(Waitlist, "awaitedBy"),
  },
  {
    fault: "a status tells the time",
    rule: "no rest",
    only: ["slot"],
    plant: () =>
      distort(ReservationWriter, "report", (report, reservation, outcome) =>
        report(reservation, { ...outcome, message: `${Math.floor(Date.now() / 30_000)}` }),
      ),
  },
])("the checker says $rule when $fault", async ({ rule, only, plant }) => {
  plant();
  let violation;
  for (let seed = 1; seed <= 100 && violation?.rule !== rule; seed++) {
    ({ violation } = await simulate(seed, { only }));
  }
  expect(violation?.rule).toBe(rule);
});

test("the checker imports nothing from the product", () => {
  const folder = new URL("checker/", import.meta.url);
  for (const file of readdirSync(folder)) {
    expect(readFileSync(new URL(file, folder), "utf8")).not.toContain("/src/");
  }
});
