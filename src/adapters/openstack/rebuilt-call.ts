import { cellsOf, type Flavor } from "../../core/domains/vms/flavor-topology.ts";
import { messageOf } from "../../core/problems.ts";
import type { NovaServer, NovaServerGroup } from "./nova.ts";

export type SizedServer = NovaServer & Readonly<{ flavor: NonNullable<NovaServer["flavor"]> }>;

type Particulars = Pick<SizedServer, "id" | "flavor"> &
  Partial<Pick<SizedServer, "projectId" | "zone" | "imageId" | "host">>;

const wrapped = (data: object) => ({ "nova_object.data": data });

/**
 * The call that Nova would make for this server if it offered the whole fleet, so that it is read
 * by the same code as a real one; and what Nova's API does not tell of it.
 */
export function rebuildCall(server: Particulars, group: NovaServerGroup | undefined) {
  const { flavor } = server;
  const { topology, doubt } = topologyOf(flavor);
  const spec = {
    instance_uuid: server.id,
    project_id: server.projectId,
    availability_zone: server.zone,
    num_instances: 1,
    is_bfv: server.imageId === undefined,
    flavor: wrapped({
      name: flavor.original_name,
      vcpus: flavor.vcpus,
      memory_mb: flavor.ram,
      root_gb: flavor.disk,
      ephemeral_gb: flavor.ephemeral,
      swap: flavor.swap,
      extra_specs: flavor.extra_specs,
    }),
    numa_topology: topology,
    instance_group:
      group &&
      wrapped({
        uuid: group.id,
        policy: group.policy,
        members: group.members,
        _rules: group.rules,
      }),
  };
  const unknowns = [
    "the fleet as it was then: hosts, use and claims are today's",
    "the image's properties, which can add traits and a NUMA layout",
    "scheduler hints other than the group, a named host, and the rest of a multi-create",
    "what its ports, volumes and PCI devices need",
    "Nova's own filters, and hosts that have no Hypervisor",
    ...(server.host && server.zone
      ? [`whether ${server.zone}, where it is now, was asked for`]
      : []),
    ...(doubt ? [`its NUMA layout, which was left out: in the flavor, ${doubt}`] : []),
  ];
  return { body: { spec: wrapped(spec), hosts: [], preselectAllHosts: true }, unknowns };
}

function topologyOf(flavor: Flavor) {
  try {
    const cells = cellsOf(flavor).map(wrapped);
    const emulator_threads_policy = flavor.extra_specs["hw:emulator_threads_policy"];
    return { topology: cells.length > 0 ? wrapped({ cells, emulator_threads_policy }) : null };
  } catch (error) {
    return { topology: null, doubt: messageOf(error) };
  }
}
