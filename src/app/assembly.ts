import type { Cloud } from "../adapters/openstack/cloud.ts";
import type { MoveCloud } from "../features/moves/cloud.ts";
import type { FlavorSource } from "../features/what-if/capacity/flavors.ts";
import type { Route } from "../runtime/http/route.ts";
import type { Log } from "../runtime/log.ts";
import type { Metrics } from "../runtime/metrics.ts";
import type { Feed } from "../runtime/mirror.ts";
import type { Duty } from "../runtime/replicas/office.ts";
import type { JournalWriter } from "../runtime/scheduler/journal-writer.ts";
import type { AnyScheduler } from "../runtime/scheduler/scheduler.ts";
import type { Backend } from "./backend.ts";
import type { Settings } from "./settings/schema.ts";
import type { ControllerName } from "./settings/server.ts";

export type Simulation = MoveCloud & FlavorSource;

/** What every feature is built on. */
export type Site = Backend &
  Readonly<{
    settings: Settings;
    cloud: Cloud | undefined;
    /** The demo's, which carries out moves in Nova's place. */
    simulatedCloud: Simulation | undefined;
    writer: JournalWriter;
    /** What keeps the whole server from answering. */
    obstacle(): string | undefined;
    metrics: Metrics;
    log: Log;
  }>;

/** What one feature adds to the server. */
export type Assembly = Readonly<{
  /** Each gets its Pipelines, a place in the status and the metrics, and `explain`. */
  schedulers?: readonly AnyScheduler[];
  /** Every replica follows these, and none answers before all are in. */
  feeds?: readonly Feed[];
  /** Followed and shown in the status too, but only their own feature waits for them. */
  ownFeeds?: readonly Feed[];
  /** The leader runs these, unless they are disabled or the server only observes. */
  controllers?: Readonly<Partial<Record<ControllerName, Duty>>>;
  /** These write nothing to the store, so the leader runs them in every mode. */
  watches?: readonly Duty[];
  routes?: readonly Route[];
  /** Served beside the validating webhook, by every replica. */
  mutations?: readonly Route[];
}>;

export function isRunning({ mode, settings }: Site, controller: ControllerName): boolean {
  return mode !== "observing" && !settings.disable.includes(controller);
}
