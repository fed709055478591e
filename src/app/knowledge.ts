import { KnowledgeBase } from "../core/knowledge/knowledge-base.ts";
import { DatasourceController } from "../features/knowledge/datasource-controller.ts";
import { extractionMeter } from "../features/knowledge/extraction-metrics.ts";
import { KnowledgeController } from "../features/knowledge/knowledge-controller.ts";
import { featuresRoute, rowsRoute } from "../features/knowledge/rows-route.ts";
import { syncMeter } from "../features/knowledge/sync-metrics.ts";
import { RowStore } from "../runtime/row-store.ts";
import { type Assembly, isRunning, type Site } from "./assembly.ts";

/** The datasources' rows and what is extracted from them, with their duties and routes. */
export function assembleKnowledge(site: Site) {
  const rows = new RowStore();
  const extracted = new KnowledgeBase();
  const meter = syncMeter(site.metrics, rows);
  const extracting = {
    ...{ ...site, rows, extracted },
    isExtracting: isRunning(site, "datasources"),
    meter: extractionMeter(site.metrics, extracted),
  };
  const assembly: Assembly = {
    controllers: {
      datasources: (signal) => new DatasourceController({ ...site, rows, meter }).run(signal),
    },
    // Where it may not extract, it only reads.
    watches: [(signal) => new KnowledgeController(extracting).run(signal)],
    routes: [rowsRoute(site.store, rows), featuresRoute(extracted)],
  };
  return { ...assembly, rows, extracted };
}
