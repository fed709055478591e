import { aNovaRequest } from "./nova.ts";

export function aHypervisor(
  name: string,
  { cpu = 32, memory = "128Gi", zone = "az-a", spec = {}, status = {} } = {},
) {
  return {
    apiVersion: "kvm.cloud.sap/v1",
    kind: "Hypervisor",
    metadata: { name, labels: { "topology.kubernetes.io/zone": zone } },
    spec,
    status: {
      capacity: { cpu, memory },
      allocation: { cpu: 0, memory: 0 },
      capabilities: { cpuArch: "x86_64" },
      domainCapabilities: { hypervisorType: "kvm" },
      ...status,
    },
  };
}

export function aPipeline(name: string, spec = {}) {
  return {
    apiVersion: "cortex.cloud/v1alpha1",
    kind: "Pipeline",
    metadata: { name },
    spec: { schedulingDomain: "nova", type: "filter-weigher", ...spec },
  };
}

/** A ready slot that a project has committed to. */
export function aReservation(
  name: string,
  { host = "a", project = "owner", cpu = 8, memory = "32Gi", spec = {}, status = {} } = {},
) {
  return {
    apiVersion: "cortex.cloud/v1alpha1",
    kind: "Reservation",
    metadata: { name },
    spec: {
      type: "CommittedResourceReservation",
      resources: { cpu, memory },
      targetHost: host,
      committedResourceReservation: { projectID: project },
      ...spec,
    },
    status: { host, conditions: [{ type: "Ready", status: "True" }], ...status },
  };
}

/** A Decision that asks where a new VM of this name goes. */
export function aDecision(name: string, hosts: string[], spec = {}) {
  return {
    apiVersion: "cortex.cloud/v1alpha1",
    kind: "Decision",
    metadata: { name },
    spec: {
      schedulingDomain: "nova",
      pipelineRef: { name: "keep-order" },
      resourceID: name,
      novaRaw: aNovaRequest(hosts, { id: name }),
      ...spec,
    },
  };
}
