import fc from "fast-check";
import { expect, test } from "vitest";
import { match } from "../../src/core/ledger/matching.ts";
import { afterDraws } from "../../src/core/ledger/slot-draws.ts";
import { Census } from "./census.ts";
import { sum } from "./checker.ts";
import { between } from "./fleets.ts";
import { runs } from "./runs.ts";

const places = [0, 1, 2, 3, 4];
const choices = fc.uniqueArray(between(0, 4), { maxLength: 4 });

function canSeat([first, ...rest], taken = []) {
  return (
    !first || first.some((place) => !taken.includes(place) && canSeat(rest, [...taken, place]))
  );
}

test("matching finds a seating whenever one exists, and otherwise proves that none does", () => {
  const census = new Census();
  fc.assert(
    fc.property(fc.array(choices, { maxLength: 6 }), (allowed) => {
      const found = match(allowed.length, places.length, (guest, at) =>
        allowed[guest].includes(at),
      );
      expect(found.ok).toBe(canSeat(allowed));
      if (found.ok) {
        expect(new Set(found.places).size).toBe(allowed.length);
        expect(allowed.every((own, guest) => own.includes(found.places[guest]))).toBe(true);
        census.note("a guest made way", found.places[0] > Math.min(...(allowed[0] ?? [])));
      } else {
        const wanted = new Set(found.guests.flatMap((guest) => allowed[guest]));
        expect(found.contested).toEqual(wanted);
        expect(new Set(found.guests).size).toBeGreaterThan(wanted.size);
        census.note("a crowd", found.guests.length > 2);
      }
    }),
    runs(1000),
  );
  expect(census.rarerThan(20, ["a guest made way", "a crowd"])).toEqual([]);
});

test("workloads take as much from their slots as any sharing would", () => {
  const sizes = fc.array(between(0, 6), { minLength: 5, maxLength: 5 });
  const draws = fc.array(fc.record({ cpu: between(1, 6), slots: choices }), { maxLength: 6 });
  fc.assert(
    fc.property(sizes, draws, (sizes, draws) => {
      const { left } = afterDraws(
        new Map(sizes.map((cpu, at) => [`${at}`, { cpu }])),
        draws.map(({ cpu, slots }) => ({ size: { cpu }, slots: slots.map(String) })),
      );
      const amounts = [...left.values()].map((it) => it.cpu);
      // The most that can flow is the least of all cuts: some slots, and the draws that reach others.
      const cuts = Array.from({ length: 2 ** places.length }, (_, bits) => {
        const isCut = (at) => (bits >> at) & 1;
        const outside = draws.filter(({ slots }) => !slots.every(isCut));
        return sum(sizes.filter((_, at) => isCut(at))) + sum(outside.map((it) => it.cpu));
      });
      expect(sum(sizes) - sum(amounts)).toBe(Math.min(...cuts));
      expect(amounts.every((it, at) => it >= 0 && it <= sizes[at])).toBe(true);
    }),
    runs(500),
  );
});
