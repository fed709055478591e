import type { ExtractorName, Features } from "../../../core/knowledge/features.ts";
import { compareText } from "../../../core/text.ts";
import type { Work } from "../../../core/work.ts";
import type { Inputs } from "../../../runtime/inputs.ts";

export type Extractor<E extends ExtractorName> = Readonly<{
  /** Throws `Lacking` for an input that is not there. */
  extract(inputs: Inputs): Work<Features[E][]>;
  /** Makes the same features come out in the same order, whatever that of the rows. */
  order(a: Features[E], b: Features[E]): number;
}>;

/** By each of these keys in turn. */
export function by<F>(...keys: readonly ((feature: F) => string | number | null | undefined)[]) {
  return (a: F, b: F): number => {
    for (const keyOf of keys) {
      const [x, y] = [keyOf(a) ?? "", keyOf(b) ?? ""];
      const order =
        typeof x === "number" && typeof y === "number" ? x - y : compareText(`${x}`, `${y}`);
      if (order !== 0) return order;
    }
    return 0;
  };
}
