import { KnowledgeBase } from "../core/knowledge/knowledge-base.ts";
import { DatasourceController } from "../features/knowledge/datasource-controller.ts";
import { rowsRoute } from "../features/knowledge/rows-route.ts";
import { syncMeter } from "../features/knowledge/sync-metrics.ts";
import { RowStore } from "../runtime/row-store.ts";
import type { Assembly, Site } from "./assembly.ts";

/** The datasources' rows, with the duty that fetches them and the route that shows them. */
export function assembleKnowledge(site: Site) {
  const rows = new RowStore();
  const extracted = new KnowledgeBase();
  const meter = syncMeter(site.metrics, rows);
  const assembly: Assembly = {
    controllers: {
      datasources: (signal) => new DatasourceController({ ...site, rows, meter }).run(signal),
    },
    routes: [rowsRoute(site.store, rows)],
  };
  return { ...assembly, rows, extracted };
}
