import { randomUUID } from "node:crypto";

/** One of Nova's versioned objects. */
export const novaObject = (name: string, data: object) => ({
  "nova_object.name": name,
  "nova_object.namespace": "nova",
  "nova_object.version": "1.0",
  "nova_object.data": data,
});

export const serverGroup = (uuid: string, policy: string, fields = {}) =>
  novaObject("InstanceGroup", { uuid, policy, members: [], hosts: [], ...fields });

/** Equal guest cells. `memory` is in MiB and `pagesize` in KiB, as Nova has them. */
export function numaTopology(count: number, { cpus = 2, memory = 4096, ...fields } = {}) {
  const cells = Array.from({ length: count }, (_, id) => {
    const cpuset = Array.from({ length: cpus }, (_, at) => id * cpus + at);
    return novaObject("InstanceNUMACell", { id, cpuset, memory, ...fields });
  });
  return novaObject("InstanceNUMATopology", { cells });
}

/** The body of a Nova call. `hosts` is a list of names, or their weights by name. */
export function aNovaRequest(
  hosts: string[] | Record<string, number>,
  {
    id = randomUUID() as string,
    requestId = `req-${randomUUID()}`,
    vcpus = 4,
    memoryMb = 8192,
    extraSpecs = {},
    hints = {},
    spec = {},
    ...rest
  } = {},
) {
  const weights = Array.isArray(hosts) ? hosts.map((host) => [host, 0]) : Object.entries(hosts);
  const flavor = { name: "m1", vcpus, memory_mb: memoryMb, root_gb: 10, extra_specs: extraSpecs };
  return {
    spec: novaObject("RequestSpec", {
      instance_uuid: id,
      project_id: "project",
      num_instances: 1,
      scheduler_hints: hints,
      flavor: novaObject("Flavor", flavor),
      ...spec,
    }),
    context: { request_id: requestId },
    hosts: weights.map(([host]) => ({ host, hypervisor_hostname: host })),
    weights: Object.fromEntries(weights),
    ...rest,
  };
}
