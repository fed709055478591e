// Random Hypervisors and Reservations. Sizes are small and round, so that exact fits are common.
import fc from "fast-check";
import { aHypervisor, aReservation } from "../support/resources.ts";

export const oneOf = fc.constantFrom;
export const between = (min: number, max: number) => fc.integer({ min, max });

/** Undefined, but for one time in `every`. */
export const sometimes = (every: number, arbitrary) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: every - 1 }, { arbitrary, weight: 1 });

export const zone = oneOf("az-a", "az-b");
export const trait = oneOf("CUSTOM_A", "CUSTOM_B");
export const project = oneOf("red", "blue");

const quarters = oneOf(0, 0, 0, 0, 1, 1, 2, 3, 5);
const cell = fc.record({
  cpu: oneOf(4, 8, 16),
  small: oneOf(8, 16, 32),
  pcpu: oneOf(4, 8),
  "hugepages-2Mi": oneOf(0, 4, 8),
  "hugepages-1Gi": oneOf(0, 4, 16),
  use: fc.array(quarters, { minLength: 5, maxLength: 5 }),
});

const host = fc.record({
  cells: fc.array(cell, { minLength: 1, maxLength: 4 }),
  showsCells: oneOf(true, true, true, false),
  extras: fc.subarray(["pcpu", "hugepages-2Mi", "hugepages-1Gi"]),
  gpu: sometimes(3, between(1, 2)),
  unbound: sometimes(3, fc.record({ cpu: between(0, 8), small: between(0, 24) })),
  zone,
  traits: fc.uniqueArray(trait),
  spec: fc.record({
    overcommit: sometimes(2, fc.record({ cpu: oneOf(1, 1.25, 4), memory: oneOf(1, 1.5) })),
    customTraits: sometimes(4, fc.uniqueArray(trait)),
    allowedProjects: sometimes(6, oneOf([], ["red"], ["blue"])),
    maintenance: sometimes(15, oneOf("manual", "termination")),
  }),
  condition: sometimes(
    8,
    fc.record({ type: oneOf("Ready", "HypervisorDisabled"), status: oneOf("True", "False") }),
  ),
});

/** Adds up parts whose memory is in GiB, and writes them as a resource does. */
function quantitiesOf(parts) {
  const totals: Record<string, number> = { memory: 0 };
  for (const [name, it] of parts.flatMap(Object.entries)) {
    if (name !== "small") totals[name] = (totals[name] ?? 0) + it;
    if (name === "small" || name.startsWith("huge")) totals.memory += it;
  }
  return Object.fromEntries(
    Object.entries(totals).map(([name, it]) => [name, name.endsWith("pu") ? it : `${it}Gi`]),
  );
}

function hypervisorOf(name, { cells, showsCells, extras, gpu, unbound = {}, ...rest }) {
  const parts = ["cpu", "small", ...extras];
  const sizes = cells.map((it) => Object.fromEntries(parts.map((part) => [part, it[part]])));
  const uses = cells.map((it) =>
    Object.fromEntries(parts.map((part, at) => [part, (it[part] * it.use[at]) / 4])),
  );
  const reported = cells.map((_, at) => ({
    // Cell ids can have gaps.
    cellID: 2 * at,
    capacity: quantitiesOf([sizes[at]]),
    allocation: quantitiesOf([uses[at]]),
  }));
  const status = {
    capacity: quantitiesOf([...sizes, gpu ? { gpu } : {}]),
    allocation: quantitiesOf([...uses, unbound]),
    cells: showsCells ? reported : undefined,
    instances: [{ id: `old-on-${name}` }],
    traits: rest.traits,
    conditions: rest.condition && [rest.condition],
  };
  return aHypervisor(name, { zone: rest.zone, spec: rest.spec, status });
}

const reservation = fc.record({
  on: fc.nat(),
  project,
  cpu: oneOf(2, 4, 8),
  gib: oneOf(4, 8, 16),
  kind: oneOf("ready", "ready", "ready", "ready", "ready", "unready", "failover", "moving"),
  occupant: sometimes(3, oneOf("pending", "confirmed")),
});

function reservationOf(name, hosts, { on, project, cpu, gib, kind, occupant }) {
  const host = hosts[on % hosts.length];
  const slot = aReservation(name, { host, project, cpu, memory: `${gib}Gi` });
  if (kind === "unready") slot.status.conditions = [];
  if (kind === "failover") slot.spec.type = "FailoverReservation";
  if (kind === "moving") slot.spec.targetHost = hosts[(on + 1) % hosts.length];
  if (kind !== "ready" || !occupant) return slot;
  const id = `in-${name}`;
  slot.spec.committedResourceReservation.allocations = {
    [id]: { resources: { cpu: 2, memory: "6Gi" } },
  };
  if (occupant === "confirmed") {
    slot.status.committedResourceReservation = { allocations: { [id]: host } };
  }
  return slot;
}

/** Not in the order of their names, as a watch does not deliver them so. */
const hostNames = ["c", "a", "e", "b", "d"];

export const fleets = fc
  .record({
    hosts: fc.array(host, { minLength: 1, maxLength: hostNames.length, size: "max" }),
    // Like hosts have equal scores, which leaves their order to the tie-break.
    areAlike: oneOf(false, false, true),
    slots: fc.array(reservation, { maxLength: 6 }),
  })
  .map(({ hosts, areAlike, slots }) => {
    const names = hostNames.slice(0, hosts.length);
    const hypervisors = hosts.map((it, at) => hypervisorOf(names[at], areAlike ? hosts[0] : it));
    const reservations = slots.map((it, at) => reservationOf(`slot-${at}`, names, it));
    // Drops the undefined fields, which no real resource has.
    return JSON.parse(JSON.stringify({ hypervisors, reservations }));
  });
