import {
  type Amounts,
  amountOf,
  dedicatedCpu,
  isPool,
  mapAmounts,
  nothing,
  ordinaryMemory,
  pageBytesOf,
  plus,
  poolName,
} from "../../ledger/amounts.ts";
import type { Extent, HostReport, HostState } from "../../ledger/host.ts";
import { timesRatio } from "../../quantity.ts";
import { findCondition } from "../../resources/fields.ts";
import { type Hypervisor, hostNameOf, inventoryOwner } from "../../resources/hypervisor.ts";
import { statusOwnerAnnotation } from "../../resources/kind.ts";
import { shared, sharedSet } from "../../shared.ts";
import { indexFacts, listFacts, traitsOf, zoneOf } from "./host-facts.ts";
import { novaRatiosOf } from "./overcommit-mappings.ts";
import { ownerOf } from "./slots.ts";
import type { VmHostFacts } from "./vm.ts";
import { hasAgent, libvirtCondition } from "./writers.ts";

const sharedAmounts = shared(withPlainPoolNames);

type Looks = Readonly<{
  listed: ReturnType<typeof listFacts>;
  zone: string | undefined;
  traits: string[];
  isBeingDeleted: boolean;
}>;

/** All that like hosts have in common. The engine knows them by their one `facts` record. */
const likeness = shared(({ listed, zone, traits, isBeingDeleted }: Looks) => {
  const facts = indexFacts(listed);
  const closed = isBeingDeleted ? "it is being deleted" : whyClosed(facts);
  return { facts, zone, closed, traits: sharedSet(traits.sort()) };
});

export function hostReportOf(hypervisor: Hypervisor): HostReport<VmHostFacts> {
  const { metadata, spec, status = {} } = withNovaRatios(hypervisor);
  const reportedCells = status.cells ?? [];
  const ratios = { ...impliedRatios(status), ...spec?.overcommit };
  const cells = reportedCells.map((cell) => ({ id: cell.cellID, ...extentOf(cell, ratios) }));
  return {
    name: hostNameOf(hypervisor),
    state: stateOf(status),
    ...likeness({
      listed: listFacts(hypervisor),
      zone: zoneOf(hypervisor),
      traits: traitsOf(hypervisor),
      isBeingDeleted: metadata.deletionTimestamp !== undefined,
    }),
    labels: new Map(Object.entries(metadata.labels ?? {})),
    workloads: new Map(
      status.instances?.map(({ id, resources }) => [id, resources && sharedAmounts(resources)]),
    ),
    ...extentOf(withPoolsOfCells(status, cells), spec?.overcommit ?? {}),
    cells,
    seats: seatsOf(status),
    owners: ownersOf(status),
    isFromCaller: metadata.annotations?.[statusOwnerAnnotation] === inventoryOwner,
  };
}

type Status = NonNullable<Hypervisor["status"]>;
type Reported = Pick<Status, "capacity" | "effectiveCapacity" | "allocation">;

/** An agent knows only the ratios in the spec, so it takes those that Nova alone has for 1. */
function withNovaRatios(hypervisor: Hypervisor): Hypervisor {
  const { spec, status } = hypervisor;
  if (!status || !hasAgent(hypervisor)) return hypervisor;
  const overcommit = { ...novaRatiosOf(hypervisor), ...spec?.overcommit };
  if (Object.keys(overcommit).every((it) => spec?.overcommit?.[it])) return hypervisor;
  const derived = <T extends Reported>(room: T): T => ({ ...room, effectiveCapacity: undefined });
  const cells = status.cells?.map(derived);
  return { ...hypervisor, spec: { ...spec, overcommit }, status: { ...derived(status), cells } };
}

type Shares = NonNullable<NonNullable<NonNullable<Status["instances"]>[number]["berth"]>["cells"]>;

const sharedSeats = shared(
  (cells: Shares) => new Map(cells.map((it) => [it.cellID, sharedAmounts(it.resources)])),
);

function seatsOf({ instances = [] }: Status): HostReport<unknown>["seats"] {
  const seated = instances.flatMap(({ id, berth }) =>
    berth?.cells ? [[id, sharedSeats(berth.cells)] as const] : [],
  );
  return seated.length > 0 ? new Map(seated) : undefined;
}

const sharedOwner = shared(ownerOf);

function ownersOf({ berth }: Status): HostReport<unknown>["owners"] {
  const owned = (berth?.servers ?? []).flatMap(({ id, project, flavor, flavorGroup }) =>
    project ? [[id, sharedOwner({ project, flavor, flavorGroup })] as const] : [],
  );
  return owned.length > 0 ? new Map(owned) : undefined;
}

function stateOf(status: Status): HostState {
  if (!status.capacity && !status.effectiveCapacity) return "unknown";
  return findCondition(status, libvirtCondition)?.status === "False" ? "stale" : "live";
}

export function whyClosed(facts: VmHostFacts): string | undefined {
  if (facts.maintenance) return `maintenance is ${facts.maintenance}`;
  return facts.isServiceDisabled ? "its compute service is disabled" : facts.failingCondition;
}

function extentOf(reported: Reported, ratios: Amounts): Extent {
  const effective = withPlainPoolNames(reported.effectiveCapacity ?? nothing);
  const physical = sharedAmounts({ ...effective, ...reported.capacity });
  return {
    physical,
    capacity: sharedAmounts({ ...overcommitted(physical, ratios), ...effective }),
    used: withPlainPoolNames(reported.allocation ?? nothing),
  };
}

/** Huge pages and pinned CPUs cannot be shared, so no ratio applies to them. */
function overcommitted(physical: Amounts, ratios: Amounts): Amounts {
  return mapAmounts(physical, (amount, resource) => {
    const ratio = amountOf(ratios, resource) || 1;
    if (isPool(resource) || resource === dedicatedCpu) return amount;
    const shareable = resource === "memory" ? Math.max(ordinaryMemory(physical), 0) : amount;
    return amount - shareable + timesRatio(shareable, ratio);
  });
}

/** Cells that give no effective capacity are overcommitted like their host. */
function impliedRatios({ capacity = nothing, effectiveCapacity = nothing }: Reported): Amounts {
  const ratio = (effective: number, physical: number) =>
    physical > 0 && effective > physical ? effective / physical : 1;
  return {
    cpu: ratio(amountOf(effectiveCapacity, "cpu"), amountOf(capacity, "cpu")),
    memory: ratio(ordinaryMemory({ ...capacity, ...effectiveCapacity }), ordinaryMemory(capacity)),
  };
}

/** A host has the page pools and dedicated CPUs of its cells, even if only they list them. */
function withPoolsOfCells(host: Reported, cells: readonly Extent[]): Reported {
  const completed = (own: Amounts | undefined, part: keyof Extent) => {
    const ofCells = cells.reduce((sum, cell) => plus(sum, cell[part]), nothing);
    const pools = Object.entries(ofCells).filter(([name]) => isPool(name) || name === dedicatedCpu);
    if (pools.length === 0) return own;
    return { ...Object.fromEntries(pools), ...withPlainPoolNames(own ?? nothing) };
  };
  return {
    capacity: completed(host.capacity, "physical"),
    effectiveCapacity: host.effectiveCapacity,
    allocation: completed(host.allocation, "used"),
  };
}

/** `hugepages-2048Ki` and `hugepages-2Mi` are one pool. */
function withPlainPoolNames(amounts: Amounts): Amounts {
  if (!Object.keys(amounts).some(isPool)) return amounts;
  const plain: Record<string, number> = {};
  for (const [resource, amount] of Object.entries(amounts)) {
    const pageBytes = pageBytesOf(resource);
    plain[pageBytes ? poolName(pageBytes) : resource] = amount;
  }
  return plain;
}
