import { randomUUID } from "node:crypto";
import { storageCalls } from "../core/domains/storage/call.ts";
import { cinderPool } from "../core/domains/storage/cinder.ts";
import type { StorageDomain } from "../core/domains/storage/domain.ts";
import { manilaPool } from "../core/domains/storage/manila.ts";
import { PoolBook } from "../core/domains/storage/pool-book.ts";
import type { KnowledgeBase } from "../core/knowledge/knowledge-base.ts";
import { runDecisionObjects } from "../features/placement/decision-objects.ts";
import { schedulerRoute } from "../features/placement/scheduler-route.ts";
import { type PoolSource, type PoolTable, PoolWatch } from "../features/pools/pool-watch.ts";
import type { RowStore } from "../runtime/row-store.ts";
import { Scheduler } from "../runtime/scheduler/scheduler.ts";
import type { Assembly, Site } from "./assembly.ts";
import type { Domains } from "./domains.ts";
import { historiesOf } from "./histories.ts";
import type { Shadowing } from "./shadow.ts";

type Knowing = Readonly<{ rows: RowStore; extracted: KnowledgeBase }>;

/** The schedulers for Cinder and Manila. */
export function assembleStorage(
  site: Site,
  { cinder, manila }: Domains,
  knowledge: Knowing,
  shadow: Shadowing,
) {
  const around = { ...knowledge, shadow };
  return [
    assembleService(site, cinder, around, {
      title: "Cinder pools",
      table: "openstack_cinder_storage_pools",
      poolOf: (row) => cinderPool(row.capabilities),
    }),
    assembleService(site, manila, around, {
      title: "Manila pools",
      table: "openstack_manila_storage_pools",
      poolOf: (row) => manilaPool(row.capabilities),
    }),
  ];
}

function assembleService<T extends PoolTable>(
  site: Site,
  domain: StorageDomain,
  { rows, extracted, shadow }: Knowing & Readonly<{ shadow: Shadowing }>,
  source: PoolSource<T>,
) {
  const { settings, store, journal, cloud, writer, obstacle, log } = site;
  const { service } = domain;
  const graceMs = settings.poolGraceSeconds * 1000;
  const staleMs = settings.poolStaleSeconds * 1000;
  const scheduler = new Scheduler({
    ...{ domain, writer, obstacle, knowledge: { extracted }, now: Date.now },
    // A listing ends it sooner, unless none comes.
    claimMs: graceMs + staleMs,
    secondLook: async (offered): Promise<string | undefined> => pools.doubtAbout(offered),
  });
  const book = new PoolBook(scheduler.ledger, service, { graceMs, staleMs });
  const pollMs = settings.poolPollSeconds * 1000;
  const pools = new PoolWatch(source, { book, rows, cloud, pollMs, log });
  const { body, readCall } = storageCalls(domain, {
    pipelineSpec: (name) => scheduler.pipelines.find(name)?.spec,
    newId: randomUUID,
  });
  const field = `${service.name}Raw` as const;
  const assembly: Assembly = {
    schedulers: [scheduler],
    controllers: {
      decisions: (signal) =>
        runDecisionObjects({ store, journal, scheduler, field, readCall, log }, signal),
      histories: historiesOf(site, scheduler),
    },
    watches: [(signal) => pools.run(signal)],
    routes: [
      schedulerRoute({
        ...{ scheduler, body, readCall, standIn: shadow?.standInFor(scheduler) },
        summary: `Filter and rank the offered ${source.title}, and claim room on the first`,
      }),
    ],
  };
  return { ...assembly, scheduler, pools };
}
