import type { PodDrain } from "../../adapters/kubernetes/pod-drain.ts";
import { keyOf } from "../../adapters/store/store.ts";
import { podPipeline } from "../../core/domains/pods/domain.ts";
import type { PodTerms } from "../../core/domains/pods/pod.ts";
import { workloadOf } from "../../core/domains/pods/workload.ts";
import type { Blocker, Movable } from "../../core/planner/plan.ts";
import { controllerOf } from "../../core/resources/kind.ts";
import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import { hasFinished, type Pod } from "../../core/resources/pod.ts";
import { parseSelector, selects } from "../../core/selector.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import type { Ground } from "./prover.ts";

type Parts = Readonly<{
  scheduler: Scheduler<PodTerms>;
  drain: PodDrain;
  /** The values of `schedulerName` for which Berth binds pods. */
  schedulerNames: readonly string[];
  ready(): Promise<void>;
}>;

/** Whether a request waits for this pod to end by itself. */
export function awaitedBy({ waitForPodCompletion: wait }: Partial<NodeMaintenance["spec"]>) {
  const selector = wait && parseSelector(wait.podSelector);
  return (pod: Pod) => !hasFinished(pod) && selects(selector, pod.metadata.labels);
}

/** A pod is replaced rather than moved, so its move only keeps room, for its heir. */
export function podGround({ scheduler, drain, schedulerNames, ready }: Parts): Ground<PodTerms> {
  function movable(pod: Pod, source: string): Movable<PodTerms> {
    const { schedulerName = "" } = pod.spec;
    const isOurs = schedulerNames.includes(schedulerName);
    const gap = `that ${schedulerName} leaves the room free, and puts the new pods there`;
    return {
      workload: workloadOf(pod),
      source,
      pipeline: scheduler.pipelines.ready(podPipeline),
      subject: "workload",
      heir: isOurs ? controllerOf(pod.metadata)?.uid : undefined,
      objection: ({ facts }) => facts.failingCondition && `is unwell: ${facts.failingCondition}`,
      unchecked: isOurs ? [] : [gap],
    };
  }

  return {
    scheduler,
    ready,
    hostOf: ({ node }) => node?.metadata.name,
    closes: ({ spec }) => spec.cordon !== false,
    async appraise(node, { spec, isSettled }) {
      if (!spec.drainSpec) return { items: [], blockers: [], passing: [] };
      const { leaving, objections } = await drain.survey(node, spec.drainSpec);
      const endsByItself = awaitedBy(spec.waitForPodCompletion?.timeoutSeconds ? {} : spec);
      const needsRoom = (pod: Pod) =>
        !(hasFinished(pod) || pod.metadata.deletionTimestamp || endsByItself(pod)) &&
        !isSettled(keyOf(pod.metadata));
      const arriving = scheduler.ledger
        .promisesOn(node)
        .holds.filter((it) => it.kind !== "tenancy");
      return {
        items: leaving.filter(needsRoom).map((pod) => movable(pod, node)),
        blockers: [],
        passing: arriving.map(({ workloadId: workload }): Blocker => {
          return { workload, host: node, code: "arriving", message: "has room held on this node" };
        }),
        later: objections,
      };
    },
  };
}
