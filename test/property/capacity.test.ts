import fc from "fast-check";
import { expect, test } from "vitest";
import { vmDomain } from "../../src/core/domains/vms/domain.ts";
import { readPlacementCall } from "../../src/core/domains/vms/placement-call.ts";
import { compilePipeline } from "../../src/core/engine/pipeline.ts";
import { countCopies } from "../../src/features/what-if/capacity/count.ts";
import { aCloud } from "../support/cloud.ts";
import { aReservation } from "../support/resources.ts";
import { Census } from "./census.ts";
import { fleets, oneOf, project, zone } from "./fleets.ts";
import { placementBodyOf, requests } from "./requests.ts";
import { runs } from "./runs.ts";

const zoneHold = fc.record({ zone, project, cpu: oneOf(0, 4, 16), gib: oneOf(8, 32, 96) });

const zoneHoldOf = ({ zone, project, cpu, gib }, at) => {
  const spec = { targetHost: undefined, availabilityZone: zone, berth: { scope: "zone" } };
  const hold = aReservation(`zone-${at}`, { project, cpu, memory: `${gib}Gi`, spec });
  return { ...hold, status: undefined };
};

const cases = fc.record({
  fleet: fleets,
  zoneHolds: fc.oneof(fc.constant([]), fc.array(zoneHold, { minLength: 1, maxLength: 2 })),
  earlier: fc.array(requests, { maxLength: 3 }),
  request: requests,
  pipeline: oneOf("pack", "spread", "keep-order"),
});

test("as many VMs as capacity reports can be placed, each host taking its share, and one more cannot", async () => {
  const census = new Census();
  const property = fc.asyncProperty(cases, async ({ fleet, zoneHolds, earlier, ...rest }) => {
    const { hypervisors, reservations } = fleet;
    const cloud = aCloud([...hypervisors, ...reservations, ...zoneHolds.map(zoneHoldOf)]);
    const bodyOf = (id, request) => placementBodyOf(id, { ...request, pipeline: rest.pipeline });
    for (const [at, request] of earlier.entries()) cloud.place(bodyOf(`earlier-${at}`, request));

    const vm = readPlacementCall(bodyOf("asked", rest.request), () => "").request.workload;
    const pipeline = compilePipeline("", vmDomain.builtIns.get(rest.pipeline), vmDomain);
    const holds = cloud.ledger.holds;
    const scenario = { board: cloud.board(), absent: new Set() };
    const count = await countCopies(scenario, { vm, pipeline, by: "host" }, () => undefined);
    expect(cloud.ledger.holds).toEqual(holds);

    const taken = {};
    for (let at = 0; at < count.fits; at++) {
      const { claim } = cloud.place(bodyOf(`copy-${at}`, rest.request));
      expect(claim?.state, `copy ${at + 1} of ${count.fits}`).toBe("made");
      taken[claim.host] = (taken[claim.host] ?? 0) + 1;
    }
    const codes = count.limits.map(({ code }) => code);
    for (const code of codes) census.note(code, count.fits > 0);
    census.note("cells", count.fits > 3 && vm.cells.length > 1);
    census.note("pages", count.fits > 3 && vm.cells[0]?.pageSize);
    census.note(
      "own slot",
      [...cloud.ledger.claims.values()].some((it) => it.slots.length > 0),
    );
    if (count.notes.some((note) => note.startsWith("At least"))) return census.note("at least");

    expect(cloud.place(bodyOf("one-more", rest.request)).outcome).toBe("refused");
    if (codes.includes("zone-reserved")) return;
    const shares = count.rows.filter(({ fits }) => fits > 0).map(({ name, fits }) => [name, fits]);
    expect(taken).toEqual(Object.fromEntries(shares));
  });
  await fc.assert(property, runs(800));
  const limits = ["no-room", "no-room-on-cell", "zone-reserved", "closed"];
  const groups = ["group-member-there", "group-elsewhere"];
  expect(census.rarerThan(10, [...limits, ...groups, "cells", "pages", "own slot"])).toEqual([]);
});
