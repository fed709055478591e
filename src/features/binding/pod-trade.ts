import type { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import { refOf } from "../../adapters/store/store.ts";
import { footprintIn } from "../../core/domains/pods/census.ts";
import { farSightedSteps, podPipeline } from "../../core/domains/pods/domain.ts";
import type { PodKnowledge } from "../../core/domains/pods/knowledge.ts";
import { barringClosure, barringTaint } from "../../core/domains/pods/node-terms.ts";
import type { NodeHost, PodTerms, PodWorkload } from "../../core/domains/pods/pod.ts";
import { workloadOf } from "../../core/domains/pods/workload.ts";
import type { Decision } from "../../core/engine/decision.ts";
import { type Pod, podKind } from "../../core/resources/pod.ts";
import { describeTaint } from "../../core/taints.ts";
import type { Log } from "../../runtime/log.ts";
import type { PodFeeds } from "../../runtime/scheduler/pod-feeds.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { type Binding, Courier } from "./courier.ts";
import { EventOutbox } from "./event-outbox.ts";
import { inherit } from "./inheritance.ts";
import { PodReports } from "./pod-reports.ts";
import { refusalMessage } from "./refusal-message.ts";
import type { Clerk, Errand, Trade } from "./trade.ts";
import { bindVolumes } from "./volume-binding.ts";

type Parts = Readonly<{
  cluster: RemoteStore;
  scheduler: Scheduler<PodTerms>;
  feeds: PodFeeds;
  knowledge: PodKnowledge;
  log: Log;
}>;

export function podTrade(parts: Parts): Trade<PodTerms, Pod> {
  const { scheduler, feeds, log } = parts;
  return {
    ...{ noun: "pod", scheduler, pipeline: podPipeline, feeds, workloadOf, farSightedSteps, log },
    priorityOf: ({ footprint }) => footprint.priority,
    inherit: (id, pod) => inherit(scheduler.ledger, id, pod),
    listen({ subject, hosts, knowledge }) {
      feeds.on("pod", subject).on("node", hosts).on("knowledge", knowledge);
      return () => feeds.off("pod", subject).off("node", hosts).off("knowledge", knowledge);
    },
    clerkFor: (term, isBusy) => podClerk(parts, term, isBusy),
  };
}

function podClerk(parts: Parts, term: AbortSignal, isBusy: () => boolean): Clerk<PodTerms, Pod> {
  const { cluster, knowledge, log } = parts;
  const courier = new Courier(cluster, podBinding(cluster), term);
  const events = new EventOutbox(cluster, log, isBusy, term);
  const reports = new PodReports(cluster, events, log);
  return {
    async bind(pod, workload, errand) {
      const { host } = errand.claim;
      if (workload.footprint.volumeClaims) await awaitVolumes(workload, errand, parts);
      const isBound = await courier.bind(pod, host, errand.isWanted);
      if (isBound) events.bound(pod, host);
      return isBound;
    },
    async tellRefusal(pod, { gates }, decision) {
      // The API server has put a gated pod's condition there, and nothing is amiss.
      if (gates) return true;
      const remark = remarkOnPreemption(pod, decision, knowledge);
      return reports.unbound(pod, "Unschedulable", refusalMessage(decision, "node", remark));
    },
    tellFailure: (pod, message) => reports.unbound(pod, "SchedulerError", message),
  };
}

function podBinding(cluster: RemoteStore): Binding<Pod> {
  return {
    kind: podKind,
    hostOf: ({ spec }) => spec.nodeName,
    write: (pod, node) =>
      cluster.post(refOf(podKind, pod), "binding", {
        apiVersion: "v1",
        kind: "Binding",
        metadata: { name: pod.metadata.name, uid: pod.metadata.uid },
        target: { kind: "Node", name: node },
      }),
  };
}

async function awaitVolumes(pod: PodWorkload, errand: Errand, parts: Parts): Promise<void> {
  const { claim, isWanted, aside } = errand;
  const { bookings = [] } = footprintIn(claim);
  if (bookings.length === 0) return;
  const currentNode = () => {
    const node = parts.scheduler.ledger.hosts.find(({ name }) => name === claim.host);
    if (!node) throw new Error("the node is gone");
    return node;
  };
  await aside(() => bindVolumes(bookings, currentNode(), isWanted, parts));
  assertStillOpen(currentNode(), pod);
}

/** A volume can take minutes, and the API server binds to a node whatever has become of it. */
function assertStillOpen(node: NodeHost, pod: PodWorkload): void {
  const closure = barringClosure(pod, node);
  if (closure !== undefined) throw new Error(`the node has closed meanwhile: ${closure}`);
  const taint = barringTaint(pod, node);
  if (taint) throw new Error(`the node got the taint ${describeTaint(taint)} meanwhile`);
}

function remarkOnPreemption({ spec }: Pod, { explanation }: Decision, { census }: PodKnowledge) {
  const mightHelp =
    spec.preemptionPolicy !== "Never" &&
    explanation.reasons.some(({ kind }) => kind === "not-now") &&
    census.hasPodsBelow(spec.priority ?? 0);
  return mightHelp ? "Berth does not support preemption, and evicts no pod for it." : undefined;
}
