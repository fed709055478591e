import { cache } from "../../api/cache.ts";
import { call } from "../../api/client.ts";
import { useResources } from "../../api/resources.ts";
import type { DrainAnswer, NodeMaintenance, Phase } from "../../api/types.ts";
import type { Tone } from "../../ui/badge.tsx";

const apiVersion = "maintenance.nvidia.com/v1alpha1";
const collection = `/apis/${apiVersion}/nodemaintenances`;

/** The requests are those of `berth drain`, so that either can end what the other began. */
export const ownRequestor = "berth-drain";

export const useRequests = () => useResources<NodeMaintenance>(collection, 250);

export async function requestDrain({ hosts, namespace }: DrainAnswer, reason: string) {
  const annotations = { "maintenance.nvidia.com/garbage-collector.ignore": "true" };
  const items = hosts.map((nodeName) => ({
    ...{ apiVersion, kind: "NodeMaintenance" },
    metadata: { name: `drain-${nodeName}`, namespace, annotations },
    spec: {
      requestorID: ownRequestor,
      nodeName,
      drainSpec: {},
      berth: { reason: reason || undefined },
    },
  }));
  await call("/v1/apply", { body: { items } });
  await cache.resetQueries({ queryKey: [collection] });
}

export async function withdraw({ metadata: { name, namespace } }: NodeMaintenance) {
  await call(`/apis/${apiVersion}/namespaces/${namespace}/nodemaintenances/${name}`, {
    method: "DELETE",
  });
}

const stages = new Map<string | undefined, readonly [string, Tone]>(
  Object.entries({
    Pending: ["Waiting", "wait"],
    Scheduled: ["Granted", "busy"],
    Cordon: ["Closing", "busy"],
    WaitForPodCompletion: ["Waiting for pods", "busy"],
    Draining: ["Draining", "busy"],
    DrainFailed: ["Drain failed", "bad"],
    Ready: ["Empty", "good"],
    RequestorFailed: ["Work failed", "bad"],
  } satisfies Record<Phase, readonly [string, Tone]>),
);

/** Where a request stands, and what it waits for. */
export function standingOf({ metadata, status }: NodeMaintenance) {
  const { reason, message } = status?.conditions?.find(({ type }) => type === "Ready") ?? {};
  const [stage, tone] = stages.get(reason) ?? ["Waiting", "wait"];
  const isEnding = metadata.deletionTimestamp !== undefined;
  return {
    stage: isEnding ? "Ending" : stage,
    tone: isEnding ? "closed" : tone,
    message,
    isEnding,
    isWaiting: tone === "wait",
    isEmpty: reason === "Ready",
  };
}
