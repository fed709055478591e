import { obstacleToOffloading } from "../../../core/domains/pods/offloadable.ts";
import { type JsonObject, sameJson } from "../../../core/json.ts";
import { controllerOf } from "../../../core/resources/kind.ts";
import { shadowPodLabel } from "../../../core/resources/offloading-names.ts";
import type { Mapping } from "./mapping.ts";
import { carries, isFromHere, podLabels } from "./ownership.ts";
import { type CopyTerms, isCopyOf, unavailableLabel, updateOf } from "./pod-copy.ts";
import { failed, heldBack, notReady, reasons, reflectedStatus } from "./pod-status.ts";
import {
  hasStarted,
  isOffloaded,
  isOver,
  isTerminating,
  type PodStatus,
  type WholePod,
} from "./whole-pod.ts";

export type PodFacts = CopyTerms &
  Readonly<{
    /** The pod of this name, if it is bound to this node. */
    local: WholePod | undefined;
    /** The remote pod of this name, whoever made it. */
    remote: WholePod | undefined;
    /** A copy as it was when it ended, if it has been deleted since. */
    ended: WholePod | undefined;
    mapping: Mapping;
    /** The node is being drained for good. */
    isLeaving: boolean;
    isReachable: boolean;
  }>;

export type PodStep = Readonly<
  | { kind: "rest" }
  | { kind: "create"; local: WholePod; namespace: string }
  | { kind: "update"; copy: WholePod; patch: JsonObject }
  | { kind: "delete-copy"; copy: WholePod; graceSeconds?: number | undefined }
  | { kind: "delete-local"; local: WholePod }
  | { kind: "label"; local: WholePod; labels: Readonly<Record<string, string | null>> }
  | { kind: "report"; local: WholePod; status: PodStatus }
  /** The pod fails, by the virtual kubelet's own verdict. */
  | { kind: "fail"; local: WholePod; status: PodStatus }
  /** The copy's name is taken. No watch tells when it is free. */
  | { kind: "give-way"; local: WholePod; message: string }
>;

export const rest = { kind: "rest" } as const;

/** A copy that is being deleted ends too, but that is its result only if it may not run again. */
export function hasRunItsCourse(copy: WholePod): boolean {
  return isOver(copy) && (!isTerminating(copy) || copy.spec.restartPolicy === "Never");
}

export function nextPodStep(facts: PodFacts): PodStep {
  const { local, remote, self, mapping } = facts;
  if (!facts.isReachable) return local ? whileApart(local) : rest;
  const copy = remote && carries(remote, podLabels(self)) ? remote : undefined;
  if (copy && !(local && isCopyOf(copy, local))) return deleting(copy);
  if (!local) return rest;

  const result = [facts.ended, copy].find((it) => it && isCopyOf(it, local) && hasRunItsCourse(it));
  if (result && !isOver(local)) {
    const status = reflectedStatus(local, result, self.nodeIp);
    return reporting(local, copy ? status : { ...status, reason: reasons.terminated });
  }
  if (isTerminating(local)) return whileTerminating(local, copy, facts);
  if (isOver(local)) {
    const isAborted = local.status.reason === reasons.aborted;
    const isWelcome = mapping.kind === "open" && copy?.metadata.namespace === mapping.namespace;
    return copy && (isAborted || !isOver(copy) || !isWelcome) ? deleting(copy) : rest;
  }

  // A drain leaves these alone, so they would keep the remote from ever being cleared.
  if (facts.isLeaving && controllerOf(local.metadata)?.kind === "DaemonSet") {
    const why = "the virtual node is being removed";
    return copy || isOffloaded(local) ? aborting(local, why) : holding(local, why);
  }
  if (mapping.kind === "none") return turningOut(local, copy, mapping.why);
  if (copy && copy.metadata.namespace !== mapping.namespace) {
    return turningOut(local, copy, "its namespace is now mapped to another remote one");
  }
  return copy ? keepingInStep(local, copy, facts) : withoutCopy(local, mapping, facts);
}

/** What is known of the remote is old, so nothing is concluded from it. */
function whileApart(local: WholePod): PodStep {
  if (!isOffloaded(local) && isTerminating(local)) return lettingGo(local);
  if (isOver(local)) return rest;
  if (!isOffloaded(local)) return holding(local, "the remote cluster cannot be reached");
  if (local.metadata.labels?.[unavailableLabel]) return reporting(local, notReady(local));
  return { kind: "label", local, labels: { [unavailableLabel]: "true" } };
}

function whileTerminating(local: WholePod, copy: WholePod | undefined, facts: PodFacts): PodStep {
  if (!copy) return lettingGo(local);
  const { deletionGracePeriodSeconds: graceSeconds } = local.metadata;
  // Deleting a pod again may shorten its grace. One that has finished gets 0, whatever was asked.
  const isHastened =
    !isOver(local) && (graceSeconds ?? 0) < (copy.metadata.deletionGracePeriodSeconds ?? 0);
  if (!isTerminating(copy) || isHastened) return { kind: "delete-copy", copy, graceSeconds };
  return isOver(local) ? rest : reporting(local, reflectedStatus(local, copy, facts.self.nodeIp));
}

function lettingGo(local: WholePod): PodStep {
  // A Job keeps its pod by a finalizer, until the pod has a final phase.
  if (local.metadata.finalizers?.length && !isOver(local)) {
    return { kind: "fail", local, status: failed(local, reasons.terminated, "it was deleted") };
  }
  return local.metadata.deletionGracePeriodSeconds === 0 ? rest : { kind: "delete-local", local };
}

function turningOut(local: WholePod, copy: WholePod | undefined, why: string): PodStep {
  if (hasStarted(local) || (copy && hasStarted(copy))) return aborting(local, why);
  return copy ? deleting(copy) : holding(local, why);
}

function aborting(local: WholePod, why: string): PodStep {
  return { kind: "fail", local, status: failed(local, reasons.aborted, why) };
}

function keepingInStep(local: WholePod, copy: WholePod, facts: PodFacts): PodStep {
  if (!isOffloaded(local) || local.metadata.labels?.[unavailableLabel]) {
    return { kind: "label", local, labels: { [shadowPodLabel]: "true", [unavailableLabel]: null } };
  }
  // It will be made again. A container that ends well on its SIGTERM must not count as done here.
  if (isTerminating(copy) && copy.spec.restartPolicy !== "Never") {
    return reporting(local, notReady(local));
  }
  const report = reporting(local, reflectedStatus(local, copy, facts.self.nodeIp));
  const patch = report.kind === "rest" && !isTerminating(copy) && updateOf(copy, local, facts);
  return patch ? { kind: "update", copy, patch } : report;
}

function withoutCopy(
  local: WholePod,
  mapping: Exclude<Mapping, { kind: "none" }>,
  { remote, self }: PodFacts,
): PodStep {
  const { namespace } = mapping;
  if (remote) {
    const whose = isFromHere(remote, self) ? "another virtual node's" : "not from this cluster";
    const message = `the remote pod ${namespace}/${local.metadata.name} is ${whose}`;
    return { kind: "give-way", local, message };
  }
  if (local.spec.restartPolicy === "Never" && hasStarted(local)) {
    const message = "its remote copy vanished, and restartPolicy forbids running it again";
    return { kind: "fail", local, status: failed(local, reasons.terminated, message) };
  }
  const obstacle = obstacleToOffloading(local);
  if (obstacle) return holding(local, `the pod ${obstacle.message}`, reasons.refused);
  if (mapping.kind === "closed" && !isOffloaded(local)) return holding(local, mapping.why);
  return { kind: "create", local, namespace };
}

export function holding(local: WholePod, why: string, reason: string = reasons.backOff): PodStep {
  return reporting(local, heldBack(local, reason, why));
}

function reporting(local: WholePod, status: PodStatus): PodStep {
  return sameJson(local.status, status) ? rest : { kind: "report", local, status };
}

function deleting(copy: WholePod): PodStep {
  return isTerminating(copy) ? rest : { kind: "delete-copy", copy };
}
