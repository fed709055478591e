import type { PodDrain } from "../../adapters/kubernetes/pod-drain.ts";
import { keyOf, type Store } from "../../adapters/store/store.ts";
import { sameJson } from "../../core/json.ts";
import type { Move } from "../../core/ledger/holds.ts";
import { describeBlockers } from "../../core/planner/plan.ts";
import { parse } from "../../core/problems.ts";
import { nodeKind } from "../../core/resources/node.ts";
import type { DrainSpec, NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import { tally } from "../../core/text.ts";
import { awaitedBy } from "./pod-ground.ts";
import { done, type Progress } from "./progress.ts";
import type { Prover } from "./prover.ts";
import { isHandedOver, noted, planIdOf } from "./request.ts";
import type { Job, Side } from "./side.ts";

type Parts = Readonly<{ cluster: Store; drain: PodDrain; prover: Prover }>;

type Attempt = Readonly<{
  spec: DrainSpec;
  endsAt: number;
  totalPods: number;
  evictionPods: number;
}>;

/** For how long an empty node's plan keeps room for replacements that have not shown up. */
const heirsGraceMs = 60_000;

/** Cordons a node and evicts its pods. */
export class NodeSide implements Side {
  readonly #parts: Parts;
  /** By plan. They only anchor the progress, so a restart may forget them. */
  readonly #attempts = new Map<string, Attempt>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async close({ request, machine: { node }, note }: Job): Promise<void> {
    if (!node || request.spec.cordon === false) return;
    const { cluster } = this.#parts;
    const ref = { kind: nodeKind, name: node.metadata.name };
    let before = noted(request, "wasUnschedulable");
    if (before === undefined) {
      // Afresh, since the last request's cordon may have been lifted a moment ago.
      const { spec } = parse(nodeKind.schema, await cluster.get(ref));
      before = `${spec?.unschedulable ?? false}`;
      await note("wasUnschedulable", before);
    }
    if (before === "false") await cluster.patch(ref, { spec: { unschedulable: true } });
  }

  async reopen({ request, machine: { node }, note }: Job): Promise<void> {
    this.#attempts.delete(planIdOf(request));
    const before = noted(request, "wasUnschedulable");
    if (!node || before === undefined) return;
    const ref = { kind: nodeKind, name: node.metadata.name };
    if (before === "false") await this.#parts.cluster.patch(ref, { spec: { unschedulable: null } });
    await note("wasUnschedulable", null);
  }

  async awaitCompletion({ request: { spec }, machine: { node } }: Job): Promise<Progress> {
    if (!node || !spec.waitForPodCompletion) return done;
    const pods = await this.#parts.drain.podsOn(node.metadata.name);
    const names = pods.filter(awaitedBy(spec)).map(({ metadata }) => keyOf(metadata));
    const waitsFor = names.length > 0 ? [`${tally(names, "pod")} to complete`] : [];
    return { waitsFor, pods: { waitForCompletion: names } };
  }

  async drain({ request, machine: { node }, signal }: Job): Promise<Progress> {
    const spec = request.spec.drainSpec;
    if (!node || !spec) return done;
    const { drain } = this.#parts;
    const survey = await drain.survey(node.metadata.name, spec);
    const names = survey.leaving.map(({ metadata }) => keyOf(metadata));
    const { totalPods, evictionPods } = this.#attemptOf(request, spec, survey.total, names.length);
    const blockers = await drain.evict(survey, signal);
    await this.#endHolds(request, ({ heir, workloadId }) => !heir && !names.includes(workloadId));
    const gone = Math.max(0, evictionPods - names.length);
    const drainProgress = evictionPods === 0 ? 100 : Math.floor((100 * gone) / evictionPods);
    return {
      waitsFor: [
        ...(names.length > 0 ? [`${tally(names, "pod")} to leave`] : []),
        ...(blockers.length > 0 ? [describeBlockers(blockers)] : []),
      ],
      pods: { drain: { totalPods, evictionPods, drainProgress, waitForEviction: names } },
      blockers,
    };
  }

  async inspect({ request, machine: { node } }: Job): Promise<Progress> {
    const spec = request.spec.drainSpec;
    this.#attempts.delete(planIdOf(request));
    if (!node || !spec) return done;
    // Pods may come back to a node that is being worked on, if they tolerate its cordon.
    if (isHandedOver(request)) {
      const isOver = Date.now() > Date.parse(noted(request, "readyTime") ?? "") + heirsGraceMs;
      await this.#endHolds(request, () => isOver);
      return done;
    }
    const { leaving } = await this.#parts.drain.survey(node.metadata.name, spec);
    return { waitsFor: leaving.map(({ metadata }) => keyOf(metadata)) };
  }

  #attemptOf(request: NodeMaintenance, spec: DrainSpec, totalPods: number, evictionPods: number) {
    const running = this.#attempts.get(planIdOf(request));
    const isOn = running && (Date.now() < running.endsAt || evictionPods === 0);
    if (isOn && sameJson(running.spec, spec)) return running;
    const endsAt = Date.now() + ((spec.timeoutSeconds ?? 300) || Number.POSITIVE_INFINITY) * 1000;
    const attempt = { spec, endsAt, totalPods, evictionPods };
    this.#attempts.set(planIdOf(request), attempt);
    return attempt;
  }

  async #endHolds(request: NodeMaintenance, isDue: (move: Move) => boolean): Promise<void> {
    const { ledger, amend } = this.#parts.prover;
    const plan = planIdOf(request);
    const due = [...ledger.moves.values()].filter((it) => it.requestId === plan && isDue(it));
    if (due.length === 0) return;
    await amend((live) => {
      for (const { workloadId } of due) live.endMove(workloadId);
    });
  }
}
