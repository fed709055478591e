import type { Decision } from "../../core/engine/decision.ts";
import type { ReasonCount } from "../../core/engine/explanation.ts";
import { countOf } from "../../core/text.ts";

const shownReasons = 5;

function sentenceOf({ hosts, example }: ReasonCount, hostNoun: string): string {
  return `${countOf(hosts, hostNoun)}${hosts > 1 ? ", for example" : ""}: ${example}.`;
}

/** A refusal in a few sentences, for a condition and an Event. */
export function refusalMessage(
  { explanation, workloadId }: Decision,
  hostNoun: string,
  remark?: string,
): string {
  const { candidates, reasons, steps } = explanation;
  const broken = steps.find(({ role, state }) => role === "filter" && state === "failed");
  const causes =
    broken && reasons.length === 0
      ? [`The filter ${broken.step} failed: ${broken.failure}.`]
      : reasons.slice(0, shownReasons).map((it) => sentenceOf(it, hostNoun));
  return [
    `0/${candidates} ${hostNoun}s are available.`,
    ...(remark ? [remark] : []),
    ...causes,
    `For more, run: berth explain ${workloadId}`,
  ].join(" ");
}
