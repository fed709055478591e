import type { PodDrain } from "../../adapters/kubernetes/pod-drain.ts";
import type { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import { hasReason } from "../../adapters/store/api-error.ts";
import { keyOf, refOf } from "../../adapters/store/store.ts";
import { describeBlockers } from "../../core/planner/plan.ts";
import { parse } from "../../core/problems.ts";
import { nodeKind } from "../../core/resources/node.ts";
import {
  remoteObjectsFinalizer,
  unreachableAnnotation,
} from "../../core/resources/offloading-names.ts";
import { podKind } from "../../core/resources/pod.ts";
import {
  optionsRefOf,
  type VirtualNode,
  virtualNodeKind,
} from "../../core/resources/virtual-node.ts";
import type { VkOptions } from "../../core/resources/vk-options-template.ts";
import { tally } from "../../core/text.ts";
import { writeEvent } from "../../runtime/events.ts";
import type { Log } from "../../runtime/log.ts";
import { applyManifests, clashOf } from "./apply-manifests.ts";
import { deploymentKind, roleKind } from "./kubelet-objects.ts";
import { type Home, manifestsOf } from "./manifests.ts";
import { isRemoteDead, nextStep, remoteAnswers, type Stage, type Step } from "./next-step.ts";
import { type Options, optionsOf, readOptions } from "./options.ts";
import { type Departure, observe, observeDeparture, type Situation } from "./situation.ts";
import { type Hitch, kubeletState, nodeState, type Report, remoteRoomOf } from "./status.ts";

export const finalizer = "virtualnode-controller.liqo.io/finalizer";

/** On a Node that the routine has cordoned, so that `createNode: true` lifts no other cordon. */
const cordonAnnotation = "berth/cordoned-to-leave";

export type TurnParts = Readonly<{
  cluster: RemoteStore;
  drain: PodDrain;
  home(): Promise<Home>;
  defaults: VkOptions;
  log: Log;
  signal: AbortSignal;
}>;

/** No report if the VirtualNode is gone. It is `due` again at once, after a pause, or on a change. */
type Outcome = Readonly<{ report?: Report; due: "now" | "soon" | "later" | "on-change" }>;

/** One look at a VirtualNode, and the next thing to do about it. */
export class Turn {
  #virtualNode: VirtualNode;
  readonly #parts: TurnParts;

  constructor(virtualNode: VirtualNode, parts: TurnParts) {
    this.#virtualNode = virtualNode;
    this.#parts = parts;
  }

  async take(): Promise<Outcome> {
    const { cluster, drain, defaults } = this.#parts;
    const { deletionTimestamp, finalizers = [] } = this.#virtualNode.metadata;
    const named = await readOptions(cluster, this.#virtualNode);
    const options = named && optionsOf(this.#virtualNode, named, defaults);
    const seen = await observe(cluster, this.#virtualNode);
    if (!deletionTimestamp) {
      if (!finalizers.includes(finalizer) && !clashOf(seen)) {
        await this.#setFinalizers([...finalizers, finalizer]);
      }
      const [situation, hitch] = await this.#keepUp(seen, options);
      const createNode = options?.createNode ?? this.#virtualNode.spec.createNode ?? true;
      if (createNode || clashOf(seen)) return this.#stay(situation, hitch);
      const departure = await observeDeparture(cluster, drain, situation);
      return this.#leave(departure, nextStep(departure), hitch);
    }
    const departure = await observeDeparture(cluster, drain, seen);
    const step = nextStep(departure);
    // Only the kubelet can finish a pod's deletion, and clear the remote.
    const needsKubelet =
      step.stage === "drain" && step.kind !== "cordon" && !isRemoteDead(departure);
    const [, hitch] = needsKubelet ? await this.#keepUp(seen, options) : [];
    return this.#leave(departure, step, hitch);
  }

  async #keepUp(seen: Situation, options: Options | undefined): Promise<[Situation, Hitch?]> {
    const { cluster } = this.#parts;
    const node = this.#virtualNode;
    const hitch = (reason: string, message: string): [Situation, Hitch] => [
      seen,
      { reason, message },
    ];
    const clash = clashOf(seen);
    if (clash) return [seen, clash];
    if (!options) {
      const name = keyOf(optionsRefOf(node) ?? node.metadata);
      return hitch("OptionsMissing", `there is no VkOptionsTemplate ${name}`);
    }
    if (!options.containerImage) {
      const advice = "start Berth with --virtual-kubelet-image, or name a VkOptionsTemplate";
      return hitch("NoImage", `the virtual kubelet has no image; ${advice}`);
    }
    const home = await this.#parts.home();
    if (!(await cluster.get({ kind: roleKind, name: home.role }))) {
      const advice = "apply deploy/chart/definitions/virtual-kubelet-role.yaml";
      return hitch("RoleMissing", `there is no ClusterRole ${home.role}; ${advice}`);
    }
    try {
      const stored = await applyManifests(cluster, seen, manifestsOf(node, options, home));
      if (!seen.deployment) this.#tell("Normal", "VkCreated", `Created ${stored.metadata.name}`);
      return [{ ...seen, deployment: parse(deploymentKind.schema, stored) }];
    } catch (error) {
      if (!hasReason(error, "Forbidden", "Invalid", "BadRequest")) throw error;
      return hitch("Refused", error.message);
    }
  }

  async #stay(situation: Situation, hitch: Hitch | undefined): Promise<Outcome> {
    const { node } = situation;
    if (node?.metadata.annotations?.[cordonAnnotation]) await this.#cordon(false);
    const kubelet = kubeletState(situation, hitch);
    const report = {
      kubelet,
      node: nodeState(situation, kubelet),
      room: node && remoteRoomOf(node),
    };
    return { report, due: hitch ? "later" : "on-change" };
  }

  async #leave(departure: Departure, step: Step, hitch: Hitch | undefined): Promise<Outcome> {
    const kubelet = kubeletState(departure, hitch);
    const isDeleted = this.#virtualNode.metadata.deletionTimestamp !== undefined;
    if (step.kind === "finish") {
      if (isDeleted) await this.#drop(finalizer);
      const node = { status: "None", reason: "NotWanted", message: "createNode is false" } as const;
      return {
        ...(!isDeleted && { report: { kubelet, node } }),
        due: hitch ? "later" : "on-change",
      };
    }
    const obstacle = await this.#carryOut(step, departure);
    const told = obstacle ?? { reason: "InProgress", message: doings[step.stage] };
    const hangsOnRemote =
      obstacle && step.stage === "drain" && obstacle.reason !== "KubeletOutdated";
    const message = hangsOnRemote ? told.message + adviceFor(departure, hitch) : told.message;
    const isEnding = isDeleted && step.stage !== "drain";
    const report: Report = {
      kubelet: isEnding ? { status: "Deleting", ...told } : kubelet,
      node: { status: step.stage === "node" ? "Deleting" : "Draining", ...told, message },
    };
    return { report, due: obstacle ? "soon" : "now" };
  }

  /** Says what is in the way, if anything is. */
  async #carryOut(step: Step, { pods }: Departure): Promise<Hitch | undefined> {
    const { cluster, drain, signal } = this.#parts;
    const names = pods.leaving.map(({ metadata }) => keyOf(metadata));
    const leaving = { reason: "PodsLeaving", message: `waits for ${tally(names, "pod")} to leave` };
    switch (step.kind) {
      case "wait":
        return { reason: step.reason, message: step.message };
      case "cordon":
        await this.#cordon(true);
        break;
      case "evict": {
        const blockers = await drain.evict(pods, signal);
        if (blockers.length === 0) return leaving;
        return { reason: "Blocked", message: `${leaving.message}; ${describeBlockers(blockers)}` };
      }
      case "abandon-pods":
        for (const pod of pods.leaving) await cluster.deleteExactly(podKind, pod, 0);
        return leaving;
      case "abandon-remote":
        await this.#drop(remoteObjectsFinalizer);
        this.#tell("Warning", "RemoteAbandoned", "Whatever it made in the remote cluster stays");
        break;
      case "delete":
        await cluster.deleteExactly(step.of, step.object);
        if (step.of === deploymentKind) {
          this.#tell("Normal", "VkDeleted", `Deleted ${step.object.metadata.name}`);
        }
    }
    return undefined;
  }

  async #cordon(isOn: boolean): Promise<void> {
    const patch = {
      metadata: { annotations: { [cordonAnnotation]: isOn ? "true" : null } },
      spec: { unschedulable: isOn || null },
    };
    const { name } = this.#virtualNode.metadata;
    await this.#parts.cluster.patch({ kind: nodeKind, name }, patch);
  }

  #drop(name: string): Promise<void> {
    return this.#setFinalizers(this.#virtualNode.metadata.finalizers?.filter((it) => it !== name));
  }

  async #setFinalizers(finalizers: readonly string[] = []): Promise<void> {
    const { resourceVersion } = this.#virtualNode.metadata;
    const ref = refOf(virtualNodeKind, this.#virtualNode);
    const stored = await this.#parts.cluster.patch(ref, {
      metadata: { resourceVersion, finalizers },
    });
    this.#virtualNode = parse(virtualNodeKind.schema, stored);
  }

  #tell(type: "Normal" | "Warning", reason: string, note: string): void {
    const { cluster, log } = this.#parts;
    log.info({ virtualNode: keyOf(this.#virtualNode.metadata), reason }, note);
    const source = { action: "Reconcile", reportingController: "berth-virtual-nodes" };
    void writeEvent(cluster, this.#virtualNode, { type, reason, note, ...source }, log);
  }
}

const doings: Record<Stage, string> = {
  drain: "it is being drained",
  kubelet: "its virtual kubelet is being removed",
  node: "its Node is being removed",
};

/** What a drain needs that cannot end by itself. */
function adviceFor(departure: Departure, hitch: Hitch | undefined): string {
  const cause = hitch ? `; ${hitch.message}` : "";
  if (remoteAnswers(departure) || isRemoteDead(departure)) return cause;
  return `${cause}; if the remote is gone for good, annotate the VirtualNode ${unreachableAnnotation}=true`;
}
