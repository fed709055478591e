import { type DecisionSummary, type ShadowRecord, targetOf } from "../../core/engine/decision.ts";
import type {
  Explanation,
  Finding,
  Miss,
  RankedHost,
  StepReport,
} from "../../core/engine/explanation.ts";
import type { Reconstruction } from "../../core/engine/reconstruction.ts";
import { formatAmounts } from "../../core/ledger/amounts.ts";
import { countOf } from "../../core/text.ts";
import { type Line, type Span, styled, table } from "../../runtime/cli/terminal.ts";
import type { Explained, HostVerdict } from "./formats.ts";
import { measurements, readingTable } from "./readings.ts";

const shownHosts = 5;

/** A decision, told for an operator. */
export function account(decision: Explained): Line[] {
  const { explanation, hostVerdict, reconstruction } = decision;
  const opening = [...(reconstruction ? preamble(reconstruction) : []), headline(decision)];
  const unknowns = section("Not known", reconstruction?.unknowns ?? []);
  if (hostVerdict) {
    const measured = readingTable([[hostVerdict.name, hostVerdict.readings ?? []]]);
    const verdict = aboutHost(hostVerdict, decision);
    return [...opening, ...verdict, ...section("Measured", measured), ...unknowns];
  }
  return [
    ...opening,
    ...particulars(decision),
    ...section("Ranking", ranking(explanation)),
    ...section("Measured", measurements(explanation, shownHosts)),
    ...section("Removed", removals(explanation)),
    ...section("Nearest misses", decision.outcome === "placed" ? [] : misses(explanation.misses)),
    ...section("Not checked", caveats(explanation)),
    ...unknowns,
    ...section("Notes", notes(decision)),
    ...section("Earlier decisions for this workload", history(decision)),
    ...section("Others of the same request", decisionTable(decision.batch, "workloadId")),
  ];
}

function section(title: string, lines: readonly Line[]): Line[] {
  if (lines.length === 0) return [];
  return ["", styled("bold", title), ...lines.map((line) => ["  ", ...[line].flat()])];
}

function labelled(rows: readonly (readonly string[])[]): Line[] {
  return rows.map(([name = "", text = ""]) => ["  ", styled("dim", name.padEnd(10)), text]);
}

function preamble({ notice, server: { name, id, status, host, fault } }: Reconstruction): Line[] {
  return [
    [styled("yellow", "Reconstruction."), ` ${notice}`],
    ...labelled([
      ["server", `${name ?? id}: ${status}, on ${host ?? "no host"}`],
      ["Nova says", fault?.trim() ?? "nothing of a fault"],
    ]),
    "",
  ];
}

function headline(decision: Explained): Line {
  const { outcome, mode, shadow, reconstruction, workloadId, host, explanation } = decision;
  if (outcome === "placed") {
    const verb = mode === "claim" && !shadow ? "Placed" : "Would place";
    return [styled("green", verb), ` ${workloadId} on `, styled("bold", host ?? "")];
  }
  return [
    styled("red", shadow || reconstruction ? "Would refuse" : "Refused"),
    ` ${workloadId}: ${whyRefused(explanation)}`,
  ];
}

function whyRefused({ steps, candidates, reasons }: Explanation): string {
  const broken = steps.find(({ role, state }) => role === "filter" && state === "failed");
  if (broken && reasons.length === 0) return `${broken.step} failed: ${broken.failure}`;
  if (candidates === 0) return "there is no host to choose from";
  const later = reasons.reduce((sum, it) => sum + (it.kind === "not-now" ? it.hosts : 0), 0);
  return later > 0
    ? `not now; ${later} of ${countOf(candidates, "host")} could take it later`
    : `never; waiting will not help on any of ${countOf(candidates, "host")}`;
}

function particulars(decision: Explained): Line[] {
  const { id, time, workload, pipeline, explanation } = decision;
  const { resources, cells, zone, group, intent, flavor } = workload;
  const wishes = [
    typeof flavor === "string" && flavor,
    formatAmounts(resources),
    cells.length > 0 && countOf(cells.length, "NUMA cell"),
    zone && `zone ${zone}`,
    group && `${group.policy} group ${group.id}`,
  ];
  const rows = [
    ["workload", `${intent}: ${wishes.filter(Boolean).join(", ")}`],
    ["pipeline", `${pipeline}: ${explanation.accepted} of ${explanation.candidates} hosts fit`],
    ...(decision.shadow ? [["shadow", shadowOf(decision.shadow)]] : []),
  ];
  if (decision.reconstruction) return labelled(rows);
  return labelled([...rows, ["claim", claimOf(decision)], ["decision", `${id}, at ${time}`]]);
}

function shadowOf({ source, choice, findings }: ShadowRecord): string {
  const chose = `the ${source === "caller" ? "caller" : "other scheduler"} chose ${choice ?? "none"}`;
  const why = findings.map(({ text }) => text).join("; ");
  return why ? `${chose}, which Berth would have vetoed: ${why}` : `${chose}, and that stands`;
}

function claimOf({ claim, claimIsOpen, mode, outcome, workload }: Explained): string {
  if (!claim) {
    if (workload.reservation && outcome === "placed") return "none: the Reservation holds the room";
    if (mode === "preview") return "none: this was a dry run";
    if (mode === "probe") return "none: this kind of request takes no room";
    return outcome === "placed" ? "none: Berth has no figures for that host" : "none";
  }
  if (claim.state === "kept") return `kept on ${claim.host}: this request is a repeat`;
  const cells = claim.cells ? `, cell ${claim.cells.join(" and ")}` : "";
  const slots = claim.slots ? `, from reservation ${claim.slots.join(" and ")}` : "";
  const where = `on ${claim.host}${cells}${slots}`;
  if (claimIsOpen === false) return `was ${where}; it has ended`;
  return `${where}, until the host reports it or ${claim.expires}`;
}

/** Four decimals, unless they would hide a difference. */
function figure(value: number): string {
  return value !== 0 && Math.abs(value) < 5e-5 ? value.toExponential(1) : value.toFixed(4);
}

function scoreTable(hosts: readonly RankedHost[], ranks = hosts.map((_, at) => at + 1)): Line[] {
  const shareOf = ({ shares }: RankedHost, step: string) => shares.find((it) => it.step === step);
  const terms = (hosts[0]?.shares ?? []).filter(({ step }) =>
    hosts.some((host) => shareOf(host, step)?.share),
  );
  return table(
    ["#", "HOST", "SCORE", ...terms.map((it) => (it.sandboxed ? `(${it.step})` : it.step))],
    hosts.map((host, at) => [
      `${ranks[at]}`,
      host.host,
      host.score === undefined ? "no figures" : figure(host.score),
      ...terms.map(({ step }) => figure(shareOf(host, step)?.share ?? 0)),
    ]),
  );
}

function ranking({ best, gap, decidedBy }: Explanation): Line[] {
  const [first, second] = best;
  if (!first) return [];
  const lines = scoreTable(best.slice(0, shownHosts));
  if (second && gap === 0) {
    const breaker =
      first.callerWeight > second.callerWeight ? "the caller's weight" : "their order";
    lines.push(`${first.host} ties with ${second.host}, and ${breaker} decided.`);
  } else if (second && gap !== undefined && gap > 0) {
    lines.push(`${first.host} leads ${second.host} by ${figure(gap)}.`);
  }
  const causes = decidedBy.map(
    ({ step, otherwise }) => `Decided by ${step}: without it, ${otherwise} would have won.`,
  );
  return [...lines, ...causes];
}

const when = (kind: Finding["kind"]): Span =>
  kind === "never" ? styled("red", "never") : styled("yellow", "not now");

function removals({ reasons }: Explanation): Line[] {
  const rows = reasons
    .filter(({ kind }) => kind !== "unchecked")
    .map(({ hosts, kind, step, example }) => [`${hosts}`, when(kind), step, example]);
  return rows.length > 0 ? table(["HOSTS", "FITS", "STEP", "FOR EXAMPLE, ONE"], rows) : [];
}

function misses(nearest: readonly Miss[]): Line[] {
  const rows = nearest
    .slice(0, shownHosts)
    .flatMap(({ host, findings }) =>
      findings.map(({ kind, text }, at) => [at === 0 ? host : "", when(kind), text]),
    );
  return rows.length > 0 ? table(["HOST", "FITS", "WHY"], rows) : [];
}

function caveats({ reasons }: Explanation): Line[] {
  return reasons
    .filter(({ kind }) => kind === "unchecked")
    .map(
      ({ hosts, example }) => `${countOf(hosts, "host")}: ${hosts > 1 ? "each " : ""}${example}`,
    );
}

function stepNote({ step, state, failure, removed, wouldChoose }: StepReport): string[] {
  if (state === "applied") return [];
  if (state === "failed") return [`${step} was left out: ${failure}`];
  const effects = [
    removed ? `remove ${countOf(removed, "host")}` : "",
    wouldChoose === undefined ? "" : `choose ${wouldChoose ?? "no host"}`,
  ].filter(Boolean);
  return [`${step} is sandboxed; it would ${effects.join(" and ") || "not change the choice"}.`];
}

function notes(decision: Explained): Line[] {
  const { explanation, released = [], outcome, workload, reconstruction } = decision;
  const { lostFavourite, steps } = explanation;
  const lines = [...explanation.notes, ...(outcome === "failed" ? [] : steps.flatMap(stepNote))];
  if (lostFavourite && outcome === "placed") {
    const why = lostFavourite.findings.map(({ text }) => text).join("; ");
    lines.push(`The caller's favourite, ${lostFavourite.host}, was removed: ${why}.`);
  }
  if (explanation.candidates === 0 && outcome === "refused") {
    lines.push(
      workload.vetted && !reconstruction
        ? "The caller offered no host."
        : `The fleet is empty.${decision.domain === "nova" ? " Add Hypervisors with `berth apply -f`." : ""}`,
    );
  }
  if (reconstruction?.server.fault && !reconstruction.server.host && outcome === "placed") {
    lines.push("It fits now: the fleet has changed, or the cause is not checked or not known.");
  }
  if (released.length > 0) {
    lines.push(`The batch fails as a whole, so these claims ended: ${released.join(", ")}.`);
  }
  return lines;
}

function decisionTable(decisions: readonly DecisionSummary[], key: "intent" | "workloadId") {
  const rows = decisions
    .slice(-10)
    .map((it) => [
      it.time,
      it[key],
      `${targetOf(it) ?? it.outcome}${it.mode === "claim" ? "" : " (dry run)"}`,
      it.id,
    ]);
  const header = ["TIME", key === "intent" ? "INTENT" : "WORKLOAD", "HOST", "DECISION"];
  return rows.length > 0 ? table(header, rows) : [];
}

function history({ earlier, loop }: Explained): Line[] {
  const lines = decisionTable(earlier, "intent");
  return loop ? [...lines, [styled("yellow", "Loop"), `: ${loop.join(" → ")}`]] : lines;
}

function aboutHost(verdict: HostVerdict, { explanation, reconstruction }: Explained): Line[] {
  const [winner] = explanation.best;
  const { name, basis, accepted, rank = 1, scored, findings } = verdict;
  const why = findings.map(({ kind, step, text }) => [when(kind), `: ${text} (${step})`]);
  if (basis === "today") {
    const cause = "The journal does not keep this host, so it was judged on today's fleet.";
    return section(`${name} ${accepted ? "would be accepted" : "would be removed"} today`, [
      ...(reconstruction ? [] : [cause]),
      ...why,
    ]);
  }
  if (!scored) return section(`${name} was removed`, why);
  const unchecked = scored.unchecked.map((text) => `Not checked: it ${text}.`);
  // A score means something only beside the one that beat it.
  const scores =
    winner && rank > 1 ? scoreTable([winner, scored], [1, rank]) : scoreTable([scored]);
  return section(`${name} was accepted`, [...scores, ...unchecked]);
}
