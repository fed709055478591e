import { createHash } from "node:crypto";
import type { ExtractorName } from "../../core/knowledge/features.ts";
import { type Known, knownOf } from "../../core/knowledge/known.ts";
import { each, sorted, type Work } from "../../core/work.ts";
import type { Inputs } from "../../runtime/inputs.ts";
import { extractors } from "./extractors/catalog.ts";

/** Every watcher of a Knowledge gets its whole status with each write, and etcd keeps each. */
const maxRawBytes = 256 * 1024;

export type Extraction = Readonly<{
  known: Known;
  /** Equal for equal features. */
  digest: string;
  /** How many of the features `status.raw` has room for. */
  rawCount: number;
  extractedAt: number;
}>;

/** Runs an extractor, and sorts, measures and indexes what it gives. */
export function* extract<E extends ExtractorName>(extractor: E, inputs: Inputs): Work<Extraction> {
  const { extract, order } = extractors[extractor];
  const features = yield* sorted(yield* extract(inputs), order);
  const { freshness, metric } = inputs;
  if (!freshness) throw new Error("the extractor read no input");
  const hash = createHash("sha256");
  let [bytes, rawCount] = [0, 0];
  yield* each(features, (feature) => {
    const json = JSON.stringify(feature);
    hash.update(json);
    bytes += Buffer.byteLength(json) + 1;
    if (bytes <= maxRawBytes) rawCount++;
  });
  const known = yield* knownOf({ extractor, features, metric, ...freshness });
  return { known, digest: hash.digest("hex").slice(0, 32), rawCount, extractedAt: Date.now() };
}
