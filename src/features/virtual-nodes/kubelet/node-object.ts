import { z } from "zod";
import { hostnameLabel } from "../../../core/domains/pods/pod.ts";
import { roomAnnotation, unsurveyed } from "../../../core/domains/pods/remote/room-report.ts";
import { type JsonObject, own, replacementPatch } from "../../../core/json.ts";
import { scaledQuantity } from "../../../core/quantity.ts";
import { resourceSchema } from "../../../core/resources/kind.ts";
import { virtualNodeTaint } from "../../../core/resources/offloading-names.ts";
import { ownNodeLabels, type VirtualNodeSpec } from "../../../core/resources/virtual-node.ts";
import type { Labels } from "../../../core/selector.ts";
import { appliedTo, entriesPatch, recorded } from "./applied.ts";
import type { Settings } from "./settings.ts";

export const architectureLabel = "kubernetes.io/arch";

const taint = z.looseObject({ key: z.string(), value: z.string().optional(), effect: z.string() });
const condition = z.looseObject({
  type: z.string(),
  status: z.string(),
  reason: z.string().optional(),
  message: z.string().optional(),
});

export const wholeNode = resourceSchema({
  spec: z.object({ taints: z.array(taint).default([]) }),
  status: z.looseObject({ conditions: z.array(condition).default([]) }),
});
export type WholeNode = z.output<typeof wholeNode>;

export type NodeFacts = Readonly<{
  settings: Pick<Settings, "nodename" | "nodeIp" | "nodeCheckNetwork">;
  spec: VirtualNodeSpec;
  architecture: string | undefined;
  kubeletVersion: string;
  /** Why the remote cluster is of no use. */
  outage: string | undefined;
}>;

export function nodeLabelsOf(name: string, spec: VirtualNodeSpec, commonest?: string): Labels {
  const architecture = spec.offloadingPatch?.nodeSelector?.[architectureLabel] ?? commonest;
  return {
    type: "virtual-kubelet",
    [hostnameLabel]: name,
    "kubernetes.io/role": "agent",
    "kubernetes.io/os": "linux",
    ...(architecture && { [architectureLabel]: architecture }),
    "node.kubernetes.io/exclude-from-external-load-balancers": "true",
    "storage.liqo.io/available": `${Boolean(spec.storageClasses?.length)}`,
    ...spec.labels,
    ...ownNodeLabels(spec),
  };
}

const idOf = ({ key, effect }: z.output<typeof taint>) => `${key}:${effect}`;

function wantedOf({ settings, spec, architecture }: NodeFacts) {
  const all = [virtualNodeTaint, ...(spec.taints ?? [])];
  const taints = [...new Map(all.map((it) => [idOf(it), it])).values()];
  const labels = nodeLabelsOf(settings.nodename, spec, architecture);
  const annotations = spec.annotations ?? {};
  return { taints, entries: recorded({ labels, annotations }, { taints: taints.map(idOf) }) };
}

export function newNode(facts: NodeFacts, now: string) {
  const { taints, entries } = wantedOf(facts);
  // From its first moment, or the pods that wait would be bound by the quota alone.
  const annotations = { ...entries.annotations, [roomAnnotation]: JSON.stringify(unsurveyed) };
  const metadata = { name: facts.settings.nodename, ...entries, annotations };
  const status = statusOf(facts, [], now);
  return { apiVersion: "v1", kind: "Node", metadata, spec: { taints }, status };
}

/** The merge patch for labels, annotations and taints, unless they are in step. */
export function nodePatch({ metadata, spec }: WholeNode, facts: NodeFacts): JsonObject | undefined {
  const architecture = facts.architecture ?? metadata.labels?.[architectureLabel];
  const { taints, entries } = wantedOf({ ...facts, architecture });
  const changes = entriesPatch(metadata, entries);
  const isThere = (wanted: z.output<typeof taint>) =>
    spec.taints.some(
      (it) => idOf(it) === idOf(wanted) && (it.value ?? "") === (wanted.value ?? ""),
    );
  if (!changes && taints.every(isThere)) return undefined;
  const ours = [...(appliedTo(metadata).taints ?? []), ...taints.map(idOf)];
  return {
    metadata: { ...changes, resourceVersion: metadata.resourceVersion },
    spec: { taints: [...spec.taints.filter((it) => !ours.includes(idOf(it))), ...taints] },
  };
}

/** Whether the Node's conditions say what the facts do. */
export function showsConditions({ status }: WholeNode, facts: NodeFacts): boolean {
  return conditionsOf(facts).every((wanted) =>
    status.conditions.some((it) => it.type === wanted.type && it.status === wanted.status),
  );
}

export function statusPatch(node: WholeNode, facts: NodeFacts, now: string): JsonObject {
  const status = statusOf(facts, node.status.conditions, now);
  return {
    metadata: { resourceVersion: node.metadata.resourceVersion },
    status: {
      ...status,
      capacity: replacementPatch(node.status.capacity, status.capacity),
      allocatable: replacementPatch(node.status.allocatable, status.allocatable),
    },
  };
}

function statusOf(facts: NodeFacts, before: WholeNode["status"]["conditions"], now: string) {
  const { settings, spec, kubeletVersion } = facts;
  const capacity = spec.resourceQuota?.hard ?? {};
  const conditions = conditionsOf(facts).map((it) => {
    const same = before.find(({ type, status }) => type === it.type && status === it.status);
    return { ...it, lastHeartbeatTime: now, lastTransitionTime: same?.lastTransitionTime ?? now };
  });
  const ours = ["NetworkUnavailable", ...conditions.map(({ type }) => type)];
  const labels = nodeLabelsOf(settings.nodename, spec, facts.architecture);
  return {
    capacity,
    allocatable: capacity,
    conditions: [...conditions, ...before.filter(({ type }) => !ours.includes(type))],
    addresses: settings.nodeIp ? [{ type: "InternalIP", address: settings.nodeIp }] : [],
    daemonEndpoints: { kubeletEndpoint: { Port: 10250 } },
    images: spec.images ?? [],
    nodeInfo: {
      kubeletVersion,
      operatingSystem: labels["kubernetes.io/os"],
      architecture: labels[architectureLabel],
    },
  };
}

function conditionsOf({ settings, spec, outage }: NodeFacts) {
  const hard = spec.resourceQuota?.hard ?? {};
  const hasRoom = ["cpu", "memory"].every((name) => scaledQuantity(own(hard, name) ?? 0, 1000));
  const problem = outage ?? (hasRoom ? undefined : "resourceQuota.hard gives no cpu or no memory");
  const saying = (type: string, holds: boolean, reason: string, message?: string) => ({
    ...{ type, reason, message },
    status: holds ? "True" : "False",
  });
  const linkReason = outage ? "RemoteUnreachable" : "RemoteReachable";
  return [
    saying("Ready", !problem, problem ? "KubeletNotReady" : "KubeletReady", problem),
    ...["MemoryPressure", "DiskPressure", "PIDPressure"].map((type) =>
      saying(type, !hasRoom, hasRoom ? "HasQuota" : "NoQuota"),
    ),
    ...(settings.nodeCheckNetwork
      ? [saying("NetworkUnavailable", !!outage, linkReason, outage)]
      : []),
  ];
}
