import type { Entry, Journal, Search } from "../../adapters/journal/journal.ts";
import { type Decision, type DecisionSummary, targetOf } from "../../core/engine/decision.ts";
import type { Explanation } from "../../core/engine/explanation.ts";
import type { Explained, HostVerdict } from "./formats.ts";
import { readingsOf } from "./readings.ts";

const historyLength = 50;

/** By the id of a decision; or the latest of a workload or request, a real one before a trial. */
export async function findEntry(journal: Journal, id: string): Promise<Entry | undefined> {
  const entry = await journal.get(id);
  if (entry) return entry;
  for (const key of ["workloadId", "requestId"]) {
    const found = await journal.search({ [key]: id, limit: historyLength });
    const latest = found.find((it) => it.mode === "claim" || it.intent === "rebuild") ?? found[0];
    if (latest) return journal.get(latest.id);
  }
  return undefined;
}

/** The latest return to a host that the workload had left: `[a, b, a]`. */
export function loopIn(decisions: readonly DecisionSummary[]): string[] | undefined {
  const targets = decisions.flatMap((it) => (it.mode === "claim" && targetOf(it)) || []);
  const stays = targets.filter((host, at) => host !== targets[at - 1]);
  const back = stays.findLastIndex((host, at) => stays.indexOf(host) < at);
  if (back < 0) return undefined;
  return stays.slice(stays.lastIndexOf(stays[back] ?? "", back - 1), back + 1);
}

/** A decision with all that the journal knows around it. */
export async function dossierOf(journal: Journal, decision: Decision): Promise<Explained> {
  const { id, domain, workloadId, requestId } = decision;
  // A pod and a machine may go by the same name.
  const oldestFirst = async (search: Omit<Search, "limit">) =>
    (await journal.search({ ...search, limit: historyLength }))
      .filter((it) => it.domain === domain)
      .reverse();
  const earlier = await oldestFirst({ workloadId, before: id });
  const siblings = requestId ? await oldestFirst({ requestId }) : [];
  const batch = siblings.filter((it) => it.workloadId !== workloadId);
  return { ...decision, earlier, loop: loopIn([...earlier, decision]), batch };
}

export function verdictIn(
  { best, misses, lostFavourite }: Explanation,
  name: string,
  basis: HostVerdict["basis"],
): HostVerdict | undefined {
  const place = best.findIndex((it) => it.host === name);
  if (place >= 0) {
    const standing = basis === "journal" ? { rank: place + 1, scored: best[place] } : {};
    const readings = readingsOf(best[place]);
    const measured = readings.length > 0 ? { readings } : {};
    return { name, basis, accepted: true, ...standing, ...measured, findings: [] };
  }
  const miss = [...misses, lostFavourite].find((it) => it?.host === name);
  return miss && { name, basis, accepted: false, findings: miss.findings };
}

export function journalledVerdict({ decision, refusals }: Entry, name: string) {
  const verdict = verdictIn(decision.explanation, name, "journal");
  const refusal = refusals?.find(({ hosts }) => hosts.includes(name));
  if (verdict || !refusal) return verdict;
  const { hosts: _, ...finding } = refusal;
  return { name, basis: "journal", accepted: false, findings: [finding] } satisfies HostVerdict;
}
