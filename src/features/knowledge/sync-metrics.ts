import type { Metrics } from "../../runtime/metrics.ts";
import type { RowStore } from "../../runtime/row-store.ts";
import type { Outcome } from "./readers.ts";

/** As in Cortex, `datasource` is the table or the alias. `name` tells two Datasources of one type apart. */
const labels = ["datasource", "name"];

type Source = Readonly<{ table: string } | { alias: string }>;

const labelOf = (source: Source) =>
  "alias" in source ? `prometheus_${source.alias}` : source.table;

export type SyncMeter = (source: Source, name: string, seconds: number, outcome: Outcome) => void;

export function syncMeter(metrics: Metrics, rows: RowStore): SyncMeter {
  metrics.gauge({ name: "sync_objects", help: "Rows that a Datasource holds.", labels }, () =>
    rows
      .all()
      .map((set) => [
        { datasource: labelOf(set.metric ?? set), name: set.datasource },
        set.rows.length,
      ]),
  );
  const time = metrics.histogram(
    { name: "sync_request_duration_seconds", help: "Time of a sync, good or failed.", labels },
    [0.01, 0.05, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900],
  );
  const count = metrics.counter({
    name: "sync_request_processed_total",
    help: "Syncs that succeeded.",
    labels,
  });
  const countDropped = metrics.counter({
    name: "sync_dropped_samples_total",
    help: "Samples that were NaN or infinite.",
    labels,
  });
  return (source, name, seconds, outcome) => {
    const series = { datasource: labelOf(source), name };
    time(series, seconds);
    count(series, outcome.kind === "synced" ? 1 : 0);
    if ("alias" in source) countDropped(series, outcome.kind === "synced" ? outcome.dropped : 0);
  };
}
