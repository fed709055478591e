import type { Store } from "../adapters/store/store.ts";
import { PodKnowledge } from "../core/domains/pods/knowledge.ts";
import type { PodTerms } from "../core/domains/pods/pod.ts";
import type { Domain } from "../core/engine/domain.ts";
import { bindingDuty } from "../features/binding/binder.ts";
import { podTrade } from "../features/binding/pod-trade.ts";
import { PodFeeds } from "../runtime/scheduler/pod-feeds.ts";
import { Scheduler } from "../runtime/scheduler/scheduler.ts";
import { type Assembly, isRunning, type Site } from "./assembly.ts";
import { isShadowing, type Settings } from "./settings/schema.ts";

/** In shadow mode Cortex is still at work, and keeps its pods. */
function schedulerNamesOf(settings: Settings): readonly string[] {
  if (settings.schedulerNames.length > 0) return settings.schedulerNames;
  return isShadowing(settings) ? ["berth"] : ["berth", "cortex", "pods"];
}

/** The ledger of a cluster's nodes, with what feeds it. Pods with these scheduler names are ours. */
export function podLedgerOn(
  site: Site,
  store: Store,
  domain: Domain<PodTerms>,
  names: readonly string[],
) {
  const { settings, writer, log } = site;
  const knowledge = new PodKnowledge();
  const scheduler = new Scheduler({
    domain,
    knowledge,
    writer,
    claimMs: settings.claimSeconds * 1000,
    obstacle: (): string | undefined => site.obstacle() ?? podFeeds.obstacle,
    now: Date.now,
  });
  const podFeeds = new PodFeeds({ store, ledger: scheduler.ledger, knowledge, names, log });
  return { scheduler, podFeeds, knowledge, names };
}

/** The pod scheduler, in a cluster. The rest of the server works whether or not it can. */
export function assemblePods(site: Site, domain: Domain<PodTerms>) {
  const { settings, cluster, metrics, log } = site;
  if (!cluster || !isRunning(site, "pods")) return undefined;
  const pods = podLedgerOn(site, cluster, domain, schedulerNamesOf(settings));
  const { scheduler, podFeeds: feeds, knowledge } = pods;
  const assembly: Assembly = {
    schedulers: [scheduler],
    ownFeeds: feeds.all,
    controllers: {
      pods: bindingDuty(podTrade({ cluster, scheduler, feeds, knowledge, log }), metrics),
    },
  };
  return { ...assembly, ...pods };
}
