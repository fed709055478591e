import { vmDomain } from "../../src/core/domains/vms/domain.ts";
import { compilePipeline } from "../../src/core/engine/pipeline.ts";
import { aCloud } from "../support/cloud.ts";
import { aNovaRequest, novaObject, serverGroup } from "../support/nova.ts";
import { aHypervisor, aPipeline, aReservation } from "../support/resources.ts";

export const readOnly = {
  read_only: true,
  skip_history: true,
  skip_inflight: true,
  skip_committed_resource_tracking: true,
};

export const ownerlessIntents = [
  "reserve_for_failover",
  "reuse_failover_reservation",
  "capacity_probe",
];
export const internalIntents = [...ownerlessIntents, "reserve_for_committed_resource"];

// Parts of a request.
export const intent = (name: string, hints = {}) => ({
  hints: { _nova_check_type: [name], ...hints },
});
export const inGroup = (policy: string, fields = {}) => ({
  spec: { instance_group: serverGroup("group", policy, fields) },
});
export const withImage = (properties: object) => ({
  spec: {
    image: novaObject("ImageMeta", { properties: novaObject("ImageMetaProps", properties) }),
  },
});
export const toDestination = (fields: object) => ({
  spec: { requested_destination: novaObject("Destination", fields) },
});

// Parts of a host.
export const running = (...ids: string[]) => ({ status: { instances: ids.map((id) => ({ id })) } });
export const using = (cpu: number, memory: string) => ({ status: { allocation: { cpu, memory } } });
export const withCondition = (type: string, status: string) => ({
  status: { conditions: [{ type, status }] },
});
export const stale = withCondition("LibVirtConnection", "False");

/** A ready failover slot that covers these VMs. */
export const aFailoverSlot = (
  name: string,
  host: string,
  { vms = [], group = "", status = {} } = {},
) =>
  aReservation(name, {
    host,
    spec: {
      type: "FailoverReservation",
      committedResourceReservation: undefined,
      failoverReservation: { resourceGroup: group },
    },
    status: {
      failoverReservation: { allocations: Object.fromEntries(vms.map((id) => [id, "elsewhere"])) },
      ...status,
    },
  });

/** A guard would hide a step that lets a host through. */
const unguarded = { ...vmDomain, guardsFor: () => [] };

const asStep = (step: string | object) => (typeof step === "string" ? { name: step } : step);

function probe(
  spec: object,
  resources: unknown[],
  offer: string[] | Record<string, number>,
  request,
) {
  const cloud = aCloud([...resources, aPipeline("trial", spec)], { domain: unguarded });
  const options = { ...readOnly, ...request.options };
  return cloud.nova(aNovaRequest(offer, { id: "vm", ...request, pipeline: "trial", options }));
}

/** Offers host `a` to one filter. A `host` of null has no Hypervisor. */
export function tryFilter(
  filter: string | object,
  { host = {}, others = [], request = {}, trustCaller = false } = {},
) {
  const resources = host === null ? others : [aHypervisor("a", host), ...others];
  return probe({ filters: [asStep(filter)], berth: { trustCaller } }, resources, ["a"], request);
}

/** "pass", "failed", or the kind and code of what the filter said. */
export function verdictOf(filter: string | object, row = {}) {
  const { outcome, explanation } = tryFilter(filter, row);
  const [reason] = explanation.reasons;
  if (outcome === "failed") return outcome;
  return reason ? `${reason.kind} ${reason.code}` : "pass";
}

/** One weigher's activations, to four places, for all the Hypervisors in their order. */
export function activationsOf(weigher: string | object, resources, request = {}, weights = {}) {
  const names = resources.filter((it) => it.kind === "Hypervisor").map((it) => it.metadata.name);
  const offer = Object.fromEntries(names.map((name) => [name, weights[name] ?? 0]));
  const spec = { weighers: [asStep(weigher)], berth: { callerWeights: "ties" } };
  const { best, steps } = probe(spec, resources, offer, request).explanation;
  const failure = steps.find((step) => step.failure)?.failure;
  if (failure) throw new Error(failure);
  return names.map((name) => {
    const activation = best.find(({ host }) => host === name).shares[0]?.activation ?? 0;
    return Math.round(activation * 1e4) / 1e4 + 0;
  });
}

/** The paths, within `params`, of what is wrong with a step's params. */
export function paramProblems(name: string, params: unknown) {
  const list = vmDomain.filters.some((it) => it.name === name) ? "filters" : "weighers";
  const { spec } = aPipeline("trial", { [list]: [{ name, params }] });
  const { brokenFilters, brokenWeighers } = compilePipeline("trial", spec, vmDomain);
  return [...brokenFilters, ...brokenWeighers]
    .flatMap((step) => step.problems)
    .map(({ path }) => path.replace(/^spec\.\w+\[0\]\.params\.?/, ""));
}
