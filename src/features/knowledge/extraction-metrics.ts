import type { KnowledgeBase } from "../../core/knowledge/knowledge-base.ts";
import type { Known } from "../../core/knowledge/known.ts";
import type { Metrics } from "../../runtime/metrics.ts";

/** As in Cortex, `step` is the extractor. `name` tells two Knowledges of one extractor apart. */
const labels = ["step", "name"];

export type ExtractionMeter = (
  series: Readonly<{ step: string; name: string }>,
  seconds: number,
) => void;

export function extractionMeter(metrics: Metrics, extracted: KnowledgeBase): ExtractionMeter {
  const gauge = (name: string, help: string, read: (known: Known) => number) =>
    metrics.gauge({ name, help, labels }, () =>
      extracted
        .entries()
        .flatMap(({ name, extractor, known }) =>
          known ? [[{ step: extractor, name }, read(known)] as const] : [],
        ),
    );
  gauge(
    "feature_pipeline_step_features",
    "Features that a Knowledge holds.",
    (it) => it.features.length,
  );
  gauge(
    "knowledge_age_seconds",
    "Age of a Knowledge's data.",
    (it) => (Date.now() - it.asOf) / 1000,
  );
  gauge("knowledge_stale", "1 if steps do without a Knowledge for its age.", (it) =>
    Number(Date.now() >= it.staleAt),
  );
  return metrics.histogram(
    { name: "feature_pipeline_step_run_duration_seconds", help: "Time of an extraction.", labels },
    [0.001, 0.01, 0.1, 0.5, 1, 2.5, 5, 10, 60],
  );
}
