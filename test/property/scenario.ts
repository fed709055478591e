// Plays a random sequence of requests against the product, and keeps the checker's world in step.
import fc from "fast-check";
import { aCloud } from "../support/cloud.ts";
import { aPipeline } from "../support/resources.ts";
import {
  amount,
  asQuantities,
  hostTake,
  legalSeatings,
  vmOfNova,
  vmOfPlacement,
} from "./checker.ts";
import { fleets, oneOf } from "./fleets.ts";
import { novaBodyOf, placementBodyOf, requests } from "./requests.ts";

export const binpack = { multiplier: -1.5, resourceWeights: { cpu: 1, memory: 3 } };
export const softGroups = { multiplier: 0.75 };

// It lists no filter for room, groups or closed hosts: a claim must check those all the same.
const weighed = aPipeline("weighed", {
  filters: ["filter_correct_az", "filter_has_requested_traits", "filter_allowed_projects"].map(
    (name) => ({ name }),
  ),
  weighers: [
    {
      name: "kvm_binpack",
      multiplier: binpack.multiplier,
      params: [{ key: "resourceWeights", floatMapValue: binpack.resourceWeights }],
    },
    { name: "kvm_instance_group_soft_affinity", ...softGroups },
  ],
});

const step = fc.record({ request: requests, after: oneOf("wait", "wait", "land", "release") });

export const scenarios = fc.record({
  fleet: fleets,
  steps: fc.array(step, { minLength: 1, maxLength: 24, size: "max" }),
});

function charge(extent, take) {
  for (const [name, it] of Object.entries<number>(asQuantities(take))) {
    if (it > 0) extent.allocation[name] = amount(extent.allocation[name]) + it;
  }
}

/** The host reports the VM. Room is as before, so the checker's world does not change. */
function land(hypervisor, { vm, seats }) {
  const { status } = hypervisor;
  const take = hostTake(vm, seats);
  charge(status, take);
  for (const seat of seats) {
    const cell = status.cells?.find((it) => it.cellID === seat.cell);
    if (cell) charge(cell, seat.take);
  }
  status.instances.push({ id: vm.id, resources: asQuantities(take) });
  return structuredClone(hypervisor);
}

/**
 * Yields each request with its answer and the world as it was before. `claim` is the checker's
 * reading of the answer's claim, whose `seats` are undefined if no legal seating matches it.
 */
export function* play({ fleet, steps, reversed = false }) {
  const reports = new Map(fleet.hypervisors.map((it) => [it.metadata.name, structuredClone(it)]));
  const resources = [weighed, ...fleet.hypervisors, ...fleet.reservations];
  const cloud = aCloud(reversed ? resources.toReversed() : resources);
  let world = { ...fleet, claims: [] };

  for (const [at, { request, after }] of steps.entries()) {
    // Ids do not rise with time, as real ones do not.
    const id = `vm-${(at * 7) % 25}`;
    const isNova = request.api === "nova";
    const body = isNova
      ? novaBodyOf(id, [...reports.keys()], request)
      : placementBodyOf(id, request);
    const vm = isNova ? vmOfNova(body) : vmOfPlacement(body);
    const ask = () => (isNova ? cloud.nova(body) : cloud.place(body));
    const answer = ask();
    const candidates = (vm.offered ?? [...reports.keys()].sort()).map((name) =>
      world.hypervisors.find((it) => it.metadata.name === name),
    );
    const chosen = candidates.find((it) => it.metadata.name === answer.claim?.host);
    const seats =
      chosen &&
      legalSeatings(world, chosen, vm).find(
        (it) => `${it.map((seat) => seat.cell)}` === `${answer.claim.cells ?? ""}`,
      );
    const claim = chosen && { vm, host: chosen.metadata.name, seats };
    yield { world, vm, pipeline: request.pipeline, candidates, answer, claim, cloud, ask };

    if (!claim) continue;
    if (!seats) throw new Error(`${id} was claimed where it does not fit`);
    if (after === "release") cloud.ledger.release(id);
    else world = { ...world, claims: [...world.claims, claim] };
    if (after === "land") cloud.apply(land(reports.get(claim.host), claim));
  }
}
