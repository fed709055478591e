import type { Cloud } from "../adapters/openstack/cloud.ts";
import { DatasourceController } from "../features/knowledge/datasource-controller.ts";
import { rowsRoute } from "../features/knowledge/rows-route.ts";
import { syncMeter } from "../features/knowledge/sync-metrics.ts";
import type { Log } from "../runtime/log.ts";
import type { Metrics } from "../runtime/metrics.ts";
import type { Duty } from "../runtime/replicas/office.ts";
import { RowStore } from "../runtime/row-store.ts";
import type { Backend } from "./backend.ts";

type Parts = Pick<Backend, "store" | "namespace"> &
  Readonly<{ cloud: Cloud | undefined; metrics: Metrics; log: Log }>;

/** The datasources' rows, with the duty that fetches them and the route that shows them. */
export function assembleKnowledge({ metrics, ...parts }: Parts) {
  const rows = new RowStore();
  const meter = syncMeter(metrics, rows);
  const sync: Duty = (signal) => new DatasourceController({ ...parts, rows, meter }).run(signal);
  return { rows, sync, routes: [rowsRoute(parts.store, rows)] };
}
