import type { KindName, Resource } from "../../core/resources/kind.ts";
import { leaseKind } from "../../core/resources/lease.ts";
import { nodeKind } from "../../core/resources/node.ts";
import {
  remoteObjectsFinalizer,
  unreachableAnnotation,
} from "../../core/resources/offloading-names.ts";
import { tally } from "../../core/text.ts";
import { findDeployment, inconsistentPods, remainingPods } from "./checks.ts";
import { flags } from "./kubelet/flags.ts";
import { accountKind, bindingKind, deploymentKind } from "./kubelet-objects.ts";
import { isMadeFor } from "./manifests.ts";
import type { Departure } from "./situation.ts";

/** How far the routine has got: the Node is emptied, the kubelet ends, and the Node goes. */
export type Stage = "drain" | "kubelet" | "node";

export type Step = Readonly<{ stage: Stage }> &
  Readonly<
    | { kind: "wait"; reason: string; message: string }
    | { kind: "cordon" | "evict" | "abandon-pods" | "abandon-remote" | "finish" }
    | { kind: "delete"; of: KindName; object: Resource }
  >;

const wait = (stage: Stage, reason: string, message: string): Step => ({
  kind: "wait",
  ...{ stage, reason, message },
});

function deletion(stage: Stage, kind: KindName, object: Resource): Step {
  const { name, deletionTimestamp, finalizers } = object.metadata;
  if (!deletionTimestamp) return { kind: "delete", stage, of: kind, object };
  const message = `waits for the finalizers of ${kind.kind} ${name}: ${finalizers?.join(", ")}`;
  return wait(stage, "Finalizers", message);
}

export function remoteAnswers({ heartbeat, now }: Departure): boolean {
  const { renewTime = "", leaseDurationSeconds = 0 } = heartbeat?.spec ?? {};
  return now < Date.parse(renewTime) + leaseDurationSeconds * 1000;
}

/** The annotation alone is not enough: pods that are given up may still run over there. */
export function isRemoteDead(departure: Departure): boolean {
  const { annotations } = departure.virtualNode.metadata;
  return annotations?.[unreachableAnnotation] === "true" && !remoteAnswers(departure);
}

/**
 * What comes next for a VirtualNode that is being deleted, or is to have no Node. It follows from
 * what exists, and from no record of progress, so the routine can be killed anywhere.
 */
export function nextStep(departure: Departure): Step {
  const { virtualNode, node, heartbeat } = departure;
  const step =
    stepOfDrain(departure) ??
    (virtualNode.metadata.deletionTimestamp ? stepOfShutdown(departure) : undefined);
  if (step) return step;
  if (node) return deletion("node", nodeKind, node);
  return heartbeat ? deletion("node", leaseKind, heartbeat) : { kind: "finish", stage: "node" };
}

function stepOfDrain(departure: Departure): Step | undefined {
  const { virtualNode, node, kubeletPods, pods } = departure;
  const stage = "drain";
  if (node && !virtualNode.metadata.deletionTimestamp) {
    const alive = kubeletPods.filter(
      ({ status }) => !/^(Succeeded|Failed)$/.test(`${status?.phase}`),
    );
    const outdated = inconsistentPods(virtualNode, alive, [[flags.createNode, "false"]]);
    if (outdated.length > 0) {
      const message = `waits for ${tally(outdated, "pod")} to be replaced, which would make the Node again`;
      return wait(stage, "KubeletOutdated", message);
    }
  }
  if (node && !node.spec?.unschedulable) return { kind: "cordon", stage };
  if (pods.leaving.length === 0) return undefined;
  return { kind: isRemoteDead(departure) ? "abandon-pods" : "evict", stage };
}

function stepOfShutdown(departure: Departure): Step | undefined {
  const { virtualNode, deployment, deployments, kubeletPods, binding, account } = departure;
  if (virtualNode.metadata.finalizers?.includes(remoteObjectsFinalizer)) {
    if (isRemoteDead(departure)) return { kind: "abandon-remote", stage: "drain" };
    return wait("drain", "ClearingRemote", "waits for the virtual kubelet to clear the remote");
  }
  const stage = "kubelet";
  const isOwn = (it: Resource | undefined): it is Resource => !!it && isMadeFor(virtualNode, it);
  const found = findDeployment(virtualNode, deployments);
  if (found.kind === "several") return wait(stage, "SeveralDeployments", found.problem);
  if (found.kind === "one") return deletion(stage, deploymentKind, found.deployment);
  if (isOwn(deployment)) return deletion(stage, deploymentKind, deployment);
  const remaining = remainingPods(virtualNode, kubeletPods);
  if (remaining) return wait(stage, "KubeletRunning", `waits for ${remaining} to end`);
  if (isOwn(binding)) return deletion(stage, bindingKind, binding);
  return isOwn(account) ? deletion(stage, accountKind, account) : undefined;
}
