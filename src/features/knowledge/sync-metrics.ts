import type { Metrics } from "../../runtime/metrics.ts";
import type { RowStore, Table } from "../../runtime/row-store.ts";

/** As in Cortex, `datasource` is the table. `name` tells two Datasources of one type apart. */
const labels = ["datasource", "name"];

export type SyncMeter = (table: Table, name: string, seconds: number, isGood: boolean) => void;

export function syncMeter(metrics: Metrics, rows: RowStore): SyncMeter {
  metrics.gauge({ name: "sync_objects", help: "Rows that a Datasource holds.", labels }, () =>
    rows.all().map((set) => [{ datasource: set.table, name: set.datasource }, set.rows.length]),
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
  return (datasource, name, seconds, isGood) => {
    time({ datasource, name }, seconds);
    count({ datasource, name }, isGood ? 1 : 0);
  };
}
