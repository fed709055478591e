import type { Feed } from "../runtime/mirror.ts";
import { type Duty, Office } from "../runtime/replicas/office.ts";
import { JournalWriter } from "../runtime/scheduler/journal-writer.ts";
import { keepPruning } from "../runtime/scheduler/pruning.ts";
import type { Site } from "./assembly.ts";
import type { Domains } from "./domains.ts";
import { assembleFeatures } from "./features.ts";
import type { Replica } from "./replica.ts";

/** How long a watch may be lost before Berth answers 503. Until then, claims cover what it misses. */
const maxLostMs = 60_000;

/** All of a server but its sockets: the features, and the office that runs them while it leads. */
export function assembleOffice(
  ground: Omit<Site, "writer" | "obstacle">,
  domains: Domains,
  replica: Replica | undefined,
) {
  const { settings, journal, log } = ground;
  const obstacle = (): string | undefined => {
    if (replica && !replica.isLeading) return replica.vacancy ?? "this replica does not lead";
    return office.problem ?? lostFeed(feeds);
  };
  const writer = new JournalWriter(journal, log);
  const site = { ...ground, writer, obstacle };
  const features = assembleFeatures(site, domains);
  const { vms, schedulers, feeds } = features;
  const duties: Duty[] = [
    (signal) => keepPruning(journal, settings, log, signal),
    ...features.duties,
  ];
  const office = new Office({ journal, writer, feeds, schedulers, duties, log });
  const problem = () => (replica && !replica.isLeading ? replica.vacancy : vms.problem);
  return { site, features, office, problem };
}

function lostFeed(feeds: readonly Feed[]): string | undefined {
  const lost = feeds.find((it) => it.lostMs > 0 && (it.lostMs > maxLostMs || !it.status.synced));
  return lost && `cannot follow ${lost.kind.plural}: ${lost.status.problem}`;
}
