// A slow second opinion on where a VM may go. It reads raw resources and request bodies, adds
// everything up afresh for each question, and imports nothing from the product.
// A world is `{hypervisors, reservations, claims}`; a claim is `{vm, host, seats}`, with a
// seat `{cell, take}` for each guest cell.

const MiB = 2 ** 20;
const pageBytes = { "hugepages-2Mi": 2 * MiB, "hugepages-1Gi": 1024 * MiB };
const pools = Object.keys(pageBytes).sort((a, b) => pageBytes[b] - pageBytes[a]);

export const sum = (numbers) => numbers.reduce((total, it) => total + it, 0);

const units = { Mi: MiB, Gi: 1024 * MiB };

export const amount = (it = 0 as number | string) =>
  typeof it === "number" ? it : Number.parseInt(it, 10) * units[it.slice(-2)];

/** Splits `memory` into its pools and the rest, which is called `small`. */
function split(quantities = {}): Record<string, number> {
  const parts = { small: 0 };
  for (const name in quantities) {
    parts[name === "memory" ? "small" : name] = amount(quantities[name]);
  }
  for (const pool of pools) parts.small -= parts[pool] ?? 0;
  return parts;
}

const unwrap = (envelope) => envelope?.["nova_object.data"];

export function vmOfNova(body) {
  const spec = unwrap(body.spec);
  const flavor = unwrap(spec.flavor);
  const group = unwrap(spec.instance_group);
  const marked = (mark) =>
    Object.keys(flavor.extra_specs)
      .filter((key) => key.startsWith("trait:") && flavor.extra_specs[key] === mark)
      .map((key) => key.slice(6));
  return {
    id: spec.instance_uuid,
    project: spec.project_id,
    zone: spec.availability_zone,
    size: { cpu: flavor.vcpus, small: flavor.memory_mb * MiB },
    required: marked("required"),
    forbidden: marked("forbidden"),
    group: group && {
      id: group.uuid,
      policy: group.policy,
      members: group.members,
      maxPerHost: Number(group._rules?.max_server_per_host ?? 1),
    },
    cells: (unwrap(spec.numa_topology)?.cells ?? []).map(unwrap).map((cell) => ({
      cpu: cell.cpuset.length,
      pcpu: cell.pcpuset.length,
      bytes: cell.memory * MiB,
      page: { "-1": "small", "-2": "large", "-3": "any" }[cell.pagesize] ?? cell.pagesize * 1024,
    })),
    offered: body.hosts.map(({ host }) => host),
    weights: body.weights,
    isBuiltIn: ["keep-order", "pack", "spread"].includes(body.pipeline),
  };
}

export function vmOfPlacement(body) {
  const size = split(body.resources);
  const count = body.cells ?? (body.pageSize || body.dedicatedCpus ? 1 : 0);
  return {
    id: body.id,
    project: body.project,
    zone: body.zone,
    size,
    required: body.requiredTraits ?? [],
    forbidden: body.forbiddenTraits ?? [],
    group: body.group && { maxPerHost: 1, members: [], ...body.group },
    cells: Array.from({ length: count }, () => ({
      [body.dedicatedCpus ? "pcpu" : "cpu"]: size.cpu / count,
      bytes: size.small / count,
      page: /^\d/.test(body.pageSize ?? "") ? amount(body.pageSize) : body.pageSize,
    })),
  };
}

/** What can be promised of a host or a cell. Ratios are quarters, so floats are exact. */
function roomOf(extent, hypervisor) {
  const ratios = hypervisor.spec.overcommit ?? {};
  const room = split(extent.capacity);
  room.cpu = Math.floor((room.cpu ?? 0) * (ratios.cpu ?? 1));
  // Where no CPUs are set aside for pinning, each may be pinned once.
  room.pcpu ??= split(extent.capacity).cpu ?? 0;
  room.small = Math.floor(room.small * (ratios.memory ?? 1));
  return room;
}

/** The kinds of memory that may back a guest cell, the preferred first. */
function backingsOf({ page, bytes }) {
  if (!page || page === "small") return ["small"];
  const whole = pools.filter((pool) => bytes % pageBytes[pool] === 0);
  if (page === "large") return whole;
  return page === "any" ? [...whole, "small"] : whole.filter((pool) => pageBytes[pool] === page);
}

function cellTake(cell, { cpu = 0, pcpu = 0, bytes }, backing) {
  return { cpu: "pcpu" in cell.capacity ? cpu : cpu + pcpu, pcpu, [backing]: bytes };
}

/** What a VM takes of its host. */
export function hostTake(vm, seats) {
  if (seats.length === 0) return vm.size;
  const take = { ...vm.size, cpu: 0, small: 0 };
  for (const [name, it] of seats.flatMap((seat) => Object.entries(seat.take))) {
    take[name] = (take[name] ?? 0) + it;
  }
  return take;
}

/** The other way round from `split`. */
export function asQuantities({ small = 0, ...rest }) {
  return { ...rest, memory: small + sum(pools.map((pool) => rest[pool] ?? 0)) };
}

/** The unused and the pending part of a reservation. */
function partsOf({ spec, status }, resource) {
  const confirmed = status.committedResourceReservation?.allocations ?? {};
  const occupants = Object.entries<{ resources }>(
    spec.committedResourceReservation?.allocations ?? {},
  );
  const total = (isConfirmed) =>
    sum(
      occupants
        .filter(([id]) => id in confirmed === isConfirmed)
        .map(([, { resources }]) => split(resources)[resource] ?? 0),
    );
  const left = Math.max((split(spec.resources)[resource] ?? 0) - total(true), 0);
  return { block: Math.max(left, total(false)), pending: total(false) };
}

function ownerOf({ spec, status }) {
  const isReady = status.conditions.some((it) => it.type === "Ready" && it.status === "True");
  const isCommitted = spec.type === "CommittedResourceReservation";
  return isReady && isCommitted ? spec.committedResourceReservation.projectID : "nobody";
}

/** Free room as `project` sees it: the unused part of its own reservations is open to it. */
export function freeOnHost(world, hypervisor, resource, project = "a stranger") {
  const { name } = hypervisor.metadata;
  const slots = world.reservations.filter((it) =>
    [it.spec.targetHost, it.status.host].includes(name),
  );
  const claims = world.claims.filter((it) => it.host === name);
  const owners = new Set([...slots.map(ownerOf), ...claims.map((it) => it.vm.project)]);
  const held = [...owners].map((owner) => {
    const parts = slots.filter((it) => ownerOf(it) === owner).map((it) => partsOf(it, resource));
    const own = claims.filter((it) => it.vm.project === owner);
    const claimed = sum(own.map((it) => hostTake(it.vm, it.seats)[resource] ?? 0));
    const drawn = sum(own.map((it) => it.vm.size[resource] ?? 0));
    const unused = Math.max(sum(parts.map((it) => it.block - it.pending)) - drawn, 0);
    return claimed + sum(parts.map((it) => it.pending)) + (owner === project ? 0 : unused);
  });
  const used = split(hypervisor.status.allocation)[resource] ?? 0;
  return (roomOf(hypervisor.status, hypervisor)[resource] ?? 0) - used - sum(held);
}

export function freeInCell(world, hypervisor, cell, resource) {
  const claimed = world.claims
    .filter((it) => it.host === hypervisor.metadata.name)
    .flatMap((it) => it.seats.filter((seat) => seat.cell === cell.cellID))
    .map((seat) => seat.take[resource] ?? 0);
  const used = split(cell.allocation)[resource] ?? 0;
  return (roomOf(cell, hypervisor)[resource] ?? 0) - used - sum(claimed);
}

const covers = (take, free) =>
  Object.entries<number>(take).every(([resource, it]) => it === 0 || it <= free(resource));

function fitsCell(world, hypervisor, cell, guest, take, project) {
  const physical = { pcpu: amount(cell.capacity.cpu), ...split(cell.capacity) };
  // A guest is never overcommitted against itself.
  if (!covers(take, (resource) => physical[resource] ?? 0)) return false;
  const overcommit = roomOf(cell, hypervisor).small - physical.small;
  const needsRealPages = guest.page || guest.pcpu;
  return covers(take, (resource) => {
    const free =
      cell === hypervisor.status
        ? freeOnHost(world, hypervisor, resource, project)
        : freeInCell(world, hypervisor, cell, resource);
    return resource === "small" && needsRealPages ? free - overcommit : free;
  });
}

/** Every way to give each guest cell a host cell of its own, and a kind of memory there. */
function seatings([guest, ...rest], cells, fits) {
  if (!guest) return [[]];
  return cells.flatMap((cell) => {
    const takes = backingsOf(guest)
      .map((backing) => cellTake(cell, guest, backing))
      .filter((take) => fits(cell, guest, take));
    const tails = seatings(
      rest,
      cells.filter((it) => it !== cell),
      fits,
    );
    // Within a cell Nova has no choice: it takes the biggest pages that fit.
    return takes
      .slice(0, 1)
      .flatMap((take) => tails.map((it) => [{ cell: cell.cellID, take }, ...it]));
  });
}

/** Berth does not refuse over what a host does not report: cells, or pools that Nova has judged. */
function checkableCells({ status }, vm) {
  const isPaged = ({ page }) => page === "large" || page > 4096;
  const isBlind =
    vm.offered && vm.cells.some(isPaged) && !pools.some((it) => it in status.capacity);
  const guests = vm.cells.map((it) => (isBlind ? { ...it, page: "small" } : it));
  if (status.cells || guests.length === 0) return guests;
  const total = (part) => sum(guests.map((it) => it[part] ?? 0));
  return [{ page: guests[0].page, cpu: total("cpu"), pcpu: total("pcpu"), bytes: total("bytes") }];
}

export const memoryIn = (free) => sum(["small", ...pools].map(free));

/** The seatings that fit the cells and the host's totals. A VM without cells has one, `[]`. */
export function legalSeatings(world, hypervisor, vm) {
  const { status } = hypervisor;
  const free = (resource) => freeOnHost(world, hypervisor, resource, vm.project);
  if (vm.size.small > memoryIn(free)) return [];
  const fits = (cell, guest, take) => fitsCell(world, hypervisor, cell, guest, take, vm.project);
  return seatings(checkableCells(hypervisor, vm), status.cells ?? [status], fits).filter((seats) =>
    covers(hostTake(vm, seats), free),
  );
}

/** The host of each other member of the VM's group. */
export function peerHosts(world, { id, group }) {
  const running = world.hypervisors.flatMap(({ metadata, status }) =>
    status.instances.filter((it) => group.members.includes(it.id)).map(() => metadata.name),
  );
  const claimed = world.claims.filter(({ vm }) => vm.id !== id && vm.group?.id === group.id);
  return [...running, ...claimed.map((it) => it.host)];
}

function keepsGroupRule(world, name, vm) {
  if (!vm.group) return true;
  const peers = peerHosts(world, vm);
  const here = peers.filter((it) => it === name).length;
  if (vm.group.policy === "affinity") return peers.length === 0 || here > 0;
  return vm.group.policy !== "anti-affinity" || here < vm.group.maxPerHost;
}

function isClosed({ spec, status }) {
  const healthy = { Ready: "True", HypervisorDisabled: "False", Terminating: "False" };
  const isAiling = (status.conditions ?? []).some((it) => it.status !== healthy[it.type]);
  return isAiling || Boolean(spec.maintenance);
}

/** Every rule that the host breaks for this VM. */
export function objections(world, hypervisor, vm) {
  const { metadata, spec, status } = hypervisor;
  const traits = [...(status.traits ?? []), ...(spec.customTraits ?? [])];
  // A host that lists no traits may have any, and the built-in pipelines take Nova's word for it.
  const isTrusted = traits.length === 0 && vm.offered && vm.isBuiltIn;
  const totalsFit = legalSeatings(world, hypervisor, { ...vm, cells: [] }).length > 0;
  const broken = {
    zone: vm.zone && vm.zone !== metadata.labels["topology.kubernetes.io/zone"],
    traits:
      (!isTrusted && vm.required.some((it) => !traits.includes(it))) ||
      vm.forbidden.some((it) => traits.includes(it)),
    project:
      vm.project && spec.allowedProjects?.length && !spec.allowedProjects.includes(vm.project),
    closed: isClosed(hypervisor),
    group: !keepsGroupRule(world, metadata.name, vm),
    [totalsFit ? "cells" : "room"]: legalSeatings(world, hypervisor, vm).length === 0,
  };
  return Object.keys(broken).filter((rule) => broken[rule]);
}

/** Would the host take the VM if it were open and empty? */
export function acceptsWhenEmpty(world, hypervisor, vm) {
  const { spec, status } = hypervisor;
  const cells = status.cells?.map((cell) => ({ ...cell, allocation: {} }));
  const emptied = {
    ...hypervisor,
    spec: { ...spec, maintenance: "" },
    status: { ...status, cells, allocation: {}, instances: [], conditions: [] },
  };
  const hypervisors = world.hypervisors.map((it) => (it === hypervisor ? emptied : it));
  const claims = world.claims.filter((it) => it.host !== hypervisor.metadata.name);
  return objections({ hypervisors, reservations: [], claims }, emptied, vm).length === 0;
}

/** Cortex's `kvm_binpack`: how full the host would be, as a weighted mean. */
export function fullness(world, hypervisor, vm, weights) {
  const room = roomOf(hypervisor.status, hypervisor);
  const shareOf = (parts, need) => {
    const size = sum(parts.map((it) => room[it] ?? 0));
    const free = sum(parts.map((it) => freeOnHost(world, hypervisor, it, vm.project)));
    return (size - free + need) / size;
  };
  const cpu = shareOf(["cpu"], vm.size.cpu);
  const memory = shareOf(["small", ...pools], vm.size.small);
  return (weights.cpu * cpu + weights.memory * memory) / (weights.cpu + weights.memory);
}
