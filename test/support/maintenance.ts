import { eventually } from "./berth.ts";
import { aHypervisor } from "./resources.ts";

const apiVersion = "maintenance.nvidia.com/v1alpha1";

export const maintenances = `/apis/${apiVersion}/namespaces/default/nodemaintenances`;

export function aMaintenance(nodeName: string, spec = {}, { name = nodeName, ...metadata } = {}) {
  return {
    apiVersion,
    kind: "NodeMaintenance",
    metadata: { name, namespace: "default", ...metadata },
    spec: { requestorID: "tests.example.com", nodeName, ...spec },
  };
}

export function aMaintenanceConfig(spec = {}) {
  const metadata = { name: "default", namespace: "default" };
  return { apiVersion, kind: "MaintenanceOperatorConfig", metadata, spec };
}

export const readyOf = (request) => request.status?.conditions?.find((it) => it.type === "Ready");

/** Ten CPUs, with VMs of these many, and a GiB for each. */
export function aHostWith(name: string, vms = {}, more = {}) {
  const size = (cpu) => ({ cpu, memory: `${cpu}Gi` });
  const instances = Object.entries(vms).map(([id, cpu]) => ({ id, resources: size(cpu) }));
  const allocation = size(Object.values(vms).reduce((sum, cpu) => sum + cpu, 0));
  const status = { instances, allocation, ...more.status };
  return aHypervisor(name, { ...size(10), ...more, status });
}

/** What a test asks of a server about the requests of the default namespace. */
export function withMaintenance(berth) {
  const path = (name) => `${maintenances}/${name}`;
  return {
    ...berth,
    /** Waits for a phase, and for a message if one is given. */
    reaches: (name, phase, pattern = /^/) =>
      eventually(async () => {
        const request = await berth.get(path(name));
        const { reason, message } = readyOf(request) ?? {};
        if (reason === phase && pattern.test(message)) return request;
        throw new Error(`${name} is in ${reason}: ${message}`);
      }),
    async amend(name, patch) {
      const reply = await berth.call("PATCH", path(name), patch);
      if (reply.status !== 200) throw new Error(JSON.stringify(reply.body));
    },
    async end(name) {
      await berth.call("DELETE", path(name));
      await eventually(async () => (await berth.call("GET", path(name))).status === 404);
    },
  };
}
