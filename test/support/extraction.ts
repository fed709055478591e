import { KnowledgeBase } from "../../src/core/knowledge/knowledge-base.ts";
import { finish } from "../../src/core/work.ts";
import { extract } from "../../src/features/knowledge/extraction.ts";
import { Inputs } from "../../src/runtime/inputs.ts";
import { RowStore } from "../../src/runtime/row-store.ts";
import { aKnowledge } from "./knowledge.ts";

export const syncTime = Date.parse("2030-01-01T00:00:00Z");

export const aSeries = (labels: object, values = [1], lastAt = syncTime) => ({
  ...{ labels, samples: values.length, last: values.at(-1), lastAt },
  ...{ mean: values.reduce((a, b) => a + b) / values.length, max: Math.max(...values) },
});

/** Rows by table, without its `openstack_`, and series by alias. Each is a Datasource of that name. */
export function aStock(tables: object, metrics: object = {}) {
  const stock = { rows: new RowStore(), extracted: new KnowledgeBase() };
  const put = (datasource, set) =>
    stock.rows.put({ datasource, syncedAt: syncTime, asOf: syncTime, maxAgeMs: 600_000, ...set });
  for (const [name, rows] of Object.entries(tables))
    put(name, { table: `openstack_${name}`, rows });
  for (const [alias, rows] of Object.entries(metrics)) {
    const type = alias.startsWith("vrops_virtualmachine") ? "vrops_vm_metric" : undefined;
    put(alias, { table: "prometheus", rows, metric: { alias, type } });
  }
  /** Extracts, and keeps the result for later extractors. */
  function run(extractor: string, spec = {}) {
    const inputs = new Inputs(aKnowledge("it", extractor, spec).spec, stock);
    const extraction = finish(extract(extractor, inputs));
    stock.extracted.put({
      name: extractor,
      extractor,
      known: extraction.known,
      problem: undefined,
    });
    return {
      ...extraction,
      inputs,
      features: JSON.parse(JSON.stringify(extraction.known.features)),
    };
  }
  return { ...stock, put, run };
}
