import type { Explained, Explanation } from "../../api/types.ts";
import { count, countOf, sentence, size } from "../../ui/format.ts";

export function whyRefused({ steps, candidates, reasons }: Explanation): string {
  const broken = steps.find(({ role, state }) => role === "filter" && state === "failed");
  if (broken && reasons.length === 0) return `${broken.step} failed: ${broken.failure}`;
  if (candidates === 0) return "There is no host to choose from.";
  const later = reasons.reduce((sum, it) => sum + (it.kind === "not-now" ? it.hosts : 0), 0);
  return later > 0
    ? `Not now: ${count(later)} of ${countOf(candidates, "host")} could take it later.`
    : `Never: waiting will not help on any of ${countOf(candidates, "host")}.`;
}

export function describeWish({ flavor, resources, cells }: Explained["workload"]): string {
  const bound = cells.length > 0 && `on ${countOf(cells.length, "NUMA cell")}`;
  return [typeof flavor === "string" && flavor && `${flavor}:`, size(resources), bound]
    .filter(Boolean)
    .join(" ");
}

export function describeClaim({ claim, claimIsOpen, mode, shadow }: Explained): string {
  if (!claim) return mode === "preview" ? "None: this was a dry run" : "None";
  if (claim.state === "kept") return `Kept on ${claim.host}: this request is a repeat`;
  const cells = claim.cells ? `, cell ${claim.cells.join(" and ")}` : "";
  const slots = claim.slots ? `, from reservation ${claim.slots.join(" and ")}` : "";
  const whose = shadow ? " (the choice that stood)" : "";
  return `${claimIsOpen ? "Open" : "Ended"}, on ${claim.host}${cells}${slots}${whose}`;
}

/** Four decimals, unless they would hide that there is something. */
export function figure(value: number): string {
  const text = value !== 0 && Math.abs(value) < 5e-5 ? value.toExponential(1) : value.toFixed(4);
  return text.replace(/^-/, "−");
}

export function describeLead({ best: [first, second], gap, decidedBy }: Explanation): string[] {
  if (!first || !second || gap === undefined) return [];
  const breaker = first.callerWeight > second.callerWeight ? "the caller's weight" : "their order";
  return [
    gap === 0
      ? `${first.host} ties with ${second.host}, and ${breaker} decided.`
      : `${first.host} leads ${second.host} by ${figure(gap)}.`,
    ...decidedBy.map(({ step, otherwise }) => `Without ${step}, ${otherwise} would have won.`),
  ];
}

/** What qualifies the answer: the checks that were not made, and the steps that did not count. */
export function caveatsOf({
  explanation,
  released = [],
  loop,
  reconstruction,
}: Explained): string[] {
  const { reasons, steps, notes, lostFavourite } = explanation;
  const favouritesFaults = lostFavourite?.findings.map(({ text }) => text).join("; ");
  const remarks = [
    ...reasons.map(
      ({ kind, hosts, example }) =>
        kind === "unchecked" &&
        `Not checked on ${countOf(hosts, "host")}: ${hosts > 1 ? "each" : "it"} ${example}`,
    ),
    ...steps.map(({ step, state, failure, removed, wouldChoose }) => {
      if (state !== "sandboxed") return state === "failed" && `${step} failed: ${failure}`;
      const removal = removed ? `remove ${countOf(removed, "host")} and ` : "";
      const choice =
        wouldChoose === undefined ? "not change the choice" : `choose ${wouldChoose ?? "no host"}`;
      return `${step} is sandboxed; it would ${removal}${choice}`;
    }),
    ...notes,
    ...(reconstruction?.unknowns ?? []).map((it) => `Not known: ${it}`),
    lostFavourite &&
      `The caller's favourite, ${lostFavourite.host}, was removed: ${favouritesFaults}`,
    released.length > 0 &&
      `The batch fails as a whole, so these claims ended: ${released.join(", ")}`,
    loop && `It has returned to a host that it had left: ${loop.join(" → ")}`,
  ];
  return [...new Set(remarks.flatMap((it) => (it ? sentence(it) : [])))];
}
