import { keepHistories } from "../features/placement/history-objects.ts";
import type { Duty } from "../runtime/replicas/office.ts";
import type { AnyScheduler } from "../runtime/scheduler/scheduler.ts";
import type { Site } from "./assembly.ts";

/** Writes one scheduler's Histories, as the settings ask. */
export function historiesOf({ settings, mode, store, log }: Site, scheduler: AnyScheduler): Duty {
  const policy = {
    isOnByDefault: settings.history,
    keepMs: settings.historySeconds * 1000,
    withEvents: mode === "kubernetes",
  };
  return (signal) => keepHistories({ store, scheduler, log, ...policy }, signal);
}
