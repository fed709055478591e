import { own } from "../../../core/json.ts";
import { earlierRestartsOf } from "./pod-copy.ts";
import {
  type ContainerStatus,
  containersOf,
  isOver,
  type PodStatus,
  statusesOf,
  type WholePod,
} from "./whole-pod.ts";

export const reasons = {
  backOff: "OffloadingBackOff",
  refused: "OffloadingRefused",
  aborted: "OffloadingAborted",
  terminated: "RemotePodTerminated",
} as const;

const readiness = ["Ready", "ContainersReady"];
const kubeletConditions = [...readiness, "Initialized", "PodReadyToStartContainers"];

/** The copy's status, as the local pod shows it. */
export function reflectedStatus(local: WholePod, copy: WholePod, hostIP?: string): PodStatus {
  const { status } = copy;
  const isBlank = status.phase === "Pending" && !status.conditions && !status.containerStatuses;
  const host = isBlank ? undefined : hostIP;
  return {
    ...status,
    conditions: conditionsOf(local, copy),
    containerStatuses: continued("containerStatuses", local, copy),
    initContainerStatuses: continued("initContainerStatuses", local, copy),
    hostIP: host,
    hostIPs: host && [{ ip: host }],
    // These speak of the local object and the local cluster.
    qosClass: local.status.qosClass,
    observedGeneration: undefined,
    nominatedNodeName: undefined,
    ephemeralContainerStatuses: undefined,
  };
}

/** Conditions that others set here stay, such as the mark of an eviction. */
function conditionsOf(local: WholePod, copy: WholePod): PodStatus["conditions"] {
  const theirs = (copy.status.conditions ?? [])
    // A copy that is disrupted is made again, so the local pod is not about to end.
    .filter(({ type }) => type !== "DisruptionTarget" || isOver(copy))
    .map((it) => ({ ...it, observedGeneration: undefined }));
  const taken = [...kubeletConditions, ...theirs.map(({ type }) => type)];
  const kept = local.status.conditions?.filter(({ type }) => !taken.includes(type)) ?? [];
  return theirs.length + kept.length > 0 ? [...theirs, ...kept] : undefined;
}

/** Container statuses that go on from where those of a lost copy ended. */
function continued(
  list: "containerStatuses" | "initContainerStatuses",
  local: WholePod,
  copy: WholePod,
): ContainerStatus[] | undefined {
  const earlier = earlierRestartsOf(copy);
  const awaited = local.status[list]?.map(
    (it): ContainerStatus => ({
      ...{ ...it, ready: false, started: false, restartCount: 0 },
      state: { waiting: { reason: "ContainerCreating" } },
    }),
  );
  return (copy.status[list] ?? awaited)?.map((it) => {
    const shown = statusesOf(local).find(({ name }) => name === it.name);
    if (shown && hasEndedForGood(shown, local) && !it.state?.terminated) return shown;
    return { ...it, restartCount: it.restartCount + (own(earlier, it.name) ?? 0) };
  });
}

/** Kubernetes refuses a status in which such a container runs again. */
function hasEndedForGood({ name, state }: ContainerStatus, pod: WholePod): boolean {
  const container = containersOf(pod).find((it) => it.name === name);
  const policy = container?.restartPolicy ?? pod.spec.restartPolicy;
  if (!state?.terminated) return false;
  return policy === "Never" || (policy === "OnFailure" && state.terminated.exitCode === 0);
}

export function notReady({ status }: WholePod): PodStatus {
  const conditions = status.conditions?.map((it) =>
    readiness.includes(it.type) ? { ...it, status: "False" } : it,
  );
  return { ...status, conditions };
}

export function heldBack(pod: WholePod, reason: string, message: string): PodStatus {
  return { ...notReady(pod), reason, message };
}

/** With no container left running, in the words that a kubelet has for one it lost sight of. */
export function failed(pod: WholePod, reason: string, message: string): PodStatus {
  const terminated = { exitCode: 137, reason: "ContainerStatusUnknown", message };
  const ended = (it: ContainerStatus) =>
    it.state?.terminated ? it : { ...it, ready: false, started: false, state: { terminated } };
  return {
    ...heldBack(pod, reason, message),
    phase: "Failed",
    containerStatuses: pod.status.containerStatuses?.map(ended),
    initContainerStatuses: pod.status.initContainerStatuses?.map(ended),
  };
}
