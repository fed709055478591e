import { hostname } from "node:os";
import { PodDrain } from "../adapters/kubernetes/pod-drain.ts";
import type { RemoteStore } from "../adapters/kubernetes/remote-store.ts";
import type { PodTerms } from "../core/domains/pods/pod.ts";
import type { Domain } from "../core/engine/domain.ts";
import { messageOf } from "../core/problems.ts";
import { NodeSide } from "../features/maintenance/node-side.ts";
import { podGround } from "../features/maintenance/pod-ground.ts";
import { proverOf } from "../features/maintenance/prover.ts";
import { pause } from "../runtime/timing.ts";
import type { Site } from "./assembly.ts";
import { type assemblePods, podLedgerOn } from "./pods.ts";

export type PodParts = Readonly<{
  domain: Domain<PodTerms>;
  /** Undefined where Berth binds no pods. */
  binding: ReturnType<typeof assemblePods>;
}>;

type ClusterSite = Site & Readonly<{ cluster: RemoteStore }>;

/** What it takes to drain nodes, for one term. */
export async function nodeDrainsFor(site: ClusterSite, pods: PodParts, term: AbortSignal) {
  const { cluster, settings, namespace } = site;
  const { scheduler, podFeeds, names, wake } = pods.binding
    ? { ...pods.binding, wake: undefined }
    : await ledgerForDrains(site, pods.domain, term);
  async function ready() {
    const isLost = () => podFeeds.all.some(({ lostMs }) => lostMs > 0);
    while (podFeeds.obstacle && !isLost() && !term.aborted) await pause(20, term);
  }
  // In a pod, the host's name is the pod's.
  const drain = new PodDrain(cluster, settings.serviceAccount && `${namespace}/${hostname()}`);
  const prover = proverOf(podGround({ scheduler, drain, schedulerNames: names, ready }));
  return { prover, side: new NodeSide({ cluster, drain, prover }), wake };
}

/** Where another scheduler binds the pods, they are followed only from the first drain on. */
async function ledgerForDrains(site: ClusterSite, domain: Domain<PodTerms>, term: AbortSignal) {
  const own = podLedgerOn(site, site.cluster, domain, []);
  const { scheduler, podFeeds } = own;
  for (let isOpen = false; !isOpen && !term.aborted; ) {
    isOpen = await scheduler.open(site.journal).then(
      () => true,
      async (error: unknown) => {
        site.log.warn({ cause: messageOf(error) }, "cannot read the holds of drained nodes");
        await pause(5000, term);
        return false;
      },
    );
  }
  term.addEventListener("abort", () => scheduler.close());
  function wake(): void {
    for (const feed of podFeeds.all) void feed.start(term);
    void podFeeds.catchUp(term);
  }
  return { ...own, wake };
}
