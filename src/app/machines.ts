import type { MachineTerms } from "../core/domains/machines/machine.ts";
import type { Domain } from "../core/engine/domain.ts";
import { bindingDuty } from "../features/binding/binder.ts";
import { machineTrade } from "../features/binding/machine-trade.ts";
import { MachineFeeds } from "../runtime/scheduler/machine-feeds.ts";
import { Scheduler } from "../runtime/scheduler/scheduler.ts";
import { type Assembly, isRunning, type Site } from "./assembly.ts";
import { isShadowing, type Settings } from "./settings/schema.ts";

/** The empty name stands for IronCore's machines, which name none. Shadow mode leaves them alone. */
function schedulerNamesOf(settings: Settings): readonly string[] {
  const given = settings.schedulerNames.length > 0 ? settings.schedulerNames : undefined;
  if (isShadowing(settings)) return given ?? ["berth"];
  return [...(given ?? ["berth", "cortex"]), ""];
}

/** The machine scheduler, in a cluster. The rest of the server works whether or not it can. */
export function assembleMachines(site: Site, domain: Domain<MachineTerms>): Assembly {
  const { settings, cluster, writer, metrics, log } = site;
  if (!cluster || !isRunning(site, "machines")) return {};
  const scheduler = new Scheduler({
    domain,
    knowledge: undefined,
    writer,
    claimMs: settings.claimSeconds * 1000,
    obstacle: (): string | undefined => site.obstacle() ?? feeds.obstacle,
    now: Date.now,
  });
  const names = schedulerNamesOf(settings);
  const feeds = new MachineFeeds({ store: cluster, ledger: scheduler.ledger, names, log });
  const machines = bindingDuty(machineTrade({ cluster, scheduler, feeds, log }), metrics);
  return { schedulers: [scheduler], ownFeeds: feeds.all, controllers: { machines } };
}
