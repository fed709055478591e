import fc from "fast-check";
import { expect, test } from "vitest";
import { chargeHost, outsider } from "../../src/core/ledger/charge.ts";
import { fitting } from "../../src/core/ledger/fit.ts";
import { unknownHostReport } from "../../src/core/ledger/host.ts";
import { Census } from "./census.ts";
import { sum } from "./checker.ts";
import { between } from "./fleets.ts";
import { runs } from "./runs.ts";

const amounts = (least, most) =>
  fc.record({
    cpu: between(least, most),
    memory: between(least, most),
    "hugepages-2Mi": between(0, 1),
  });
const cell = fc.record({ physical: amounts(1, 8), used: amounts(0, 5), ratio: between(1, 2) });
const guest = fc.record({ sharedCpus: between(1, 5), memoryBytes: between(1, 5) });

const total = (all) =>
  Object.fromEntries(Object.keys(all[0]).map((key) => [key, sum(all.map((it) => it[key]))]));

function hostWith(drawn, gpu, isFromCaller) {
  const cells = drawn.map(({ physical, used, ratio }, id) => {
    const capacity = { ...physical, cpu: physical.cpu * ratio, memory: physical.memory * ratio };
    return { id, physical, capacity, used };
  });
  const [physical, capacity, used] = ["physical", "capacity", "used"].map((part) =>
    total(cells.map((it) => it[part])),
  );
  const extent = { physical, capacity: { ...capacity, gpu }, used };
  const report = { ...unknownHostReport("a", {}), ...extent, cells, isFromCaller };
  return chargeHost(report, [], [], outsider);
}

test("plain guests get the cells, or the reason, that the full matching gives", () => {
  const census = new Census();
  const cells = fc.array(cell, { minLength: 1, maxLength: 4 });
  const gpus = fc.record({ has: between(0, 1), needs: fc.constantFrom(0, 0, 0, 1) });
  fc.assert(
    fc.property(cells, guest, between(1, 3), gpus, (cells, guest, count, { has, needs }) => {
      const fitOn = fitting({
        resources: { cpu: guest.sharedCpus * count, memory: guest.memoryBytes * count, gpu: needs },
        cells: new Array(count).fill({ ...guest, dedicatedCpus: 0 }),
        vetted: false,
      });
      const quick = fitOn(hostWith(cells, has, false));
      // A caller's host always goes the long way, and for an unvetted guest nothing else differs.
      expect(quick).toEqual(fitOn(hostWith(cells, has, true)));
      census.note(quick.kind === "fit" ? "fit" : quick.code, true);
    }),
    runs(1500),
  );
  const outcomes = ["fit", "no-room", "no-room-on-cell", "cell-too-small", "too-small"];
  expect(census.rarerThan(10, outcomes)).toEqual([]);
});
