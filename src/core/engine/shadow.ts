import { type Answer, decide } from "./decide.ts";
import type { ShadowRecord } from "./decision.ts";
import type { Finding } from "./explanation.ts";
import type { World } from "./hearing.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Request, Shadow } from "./request.ts";
import type { Terms } from "./step.ts";

/** Berth's answer against the choice that stands. Call it before anything is claimed. */
export function compare<T extends Terms>(
  { source, choice }: Shadow,
  { hosts, outcome, explanation }: Answer<T>,
  pipeline: Pipeline<T>,
  request: Request<T>,
  world: World<T>,
): ShadowRecord {
  const record = (verdict: ShadowRecord["verdict"], findings: Finding[] = []) => ({
    ...{ source, choice, verdict, findings },
  });
  if (choice === hosts[0]) return record("same");
  if (choice === undefined) return record("room");
  if (outcome === "failed") {
    const [{ step = "", failure = "" } = {}] = explanation.steps;
    const text = `could not be judged: ${failure}`;
    return record("veto", [{ step, kind: "never", code: "filter-failed", facts: {}, text }]);
  }
  if (hosts.includes(choice)) return record("other");
  // The answer may have been cut short, and explains only the nearest misses.
  const offer = { names: [choice], weights: [0] };
  const [miss] = decide(pipeline, { ...request, offer }, world).explanation.misses;
  return miss ? record("veto", miss.findings) : record("other");
}
