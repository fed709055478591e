import { setImmediate as yieldToOthers } from "node:timers/promises";
import { refOf } from "../../adapters/store/store.ts";
import { type Problem, parse, pathOf, problemAt } from "../../core/problems.ts";
import type { Admitted } from "../../core/resources/admission.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { applyPath } from "../../core/resources/kind.ts";
import { kinds } from "../../core/resources/kinds.ts";
import type { Route } from "../../runtime/http/route.ts";
import { apply, type Outcome } from "./apply.ts";
import { applyAnswer, applyBody } from "./apply-format.ts";
import { assertRoomForHosts, type Gate, invalid } from "./gate.ts";
import { readRoutes } from "./read-routes.ts";
import { writeRoutes } from "./write-routes.ts";

/** Between two such batches placements get their turn. Each batch shares one disk sync. */
const itemsPerTurn = 25;

export function resourceRoutes(gate: Gate): Route[] {
  return [
    ...kinds.flatMap((kind) => [...readRoutes(gate.store, kind), ...writeRoutes(gate, kind)]),
    {
      method: "POST",
      path: applyPath,
      summary: "Create or update resources, with their statuses",
      allows: [],
      describes: { body: applyBody, response: applyAnswer },
      async handle({ body }) {
        const { items, dryRun } = parse(applyBody, body);
        const { admitted, warnings } = await admitAll(gate, items);
        const outcomes = await applyAll(gate, admitted, dryRun);
        const later = outcomes.flatMap((it, index) => it.warnings.map(inItem(index)));
        const applied = outcomes.map((it) => it.applied);
        return { json: { items: applied, warnings: [...warnings, ...later] } };
      },
    },
  ];
}

const inItem = (index: number) => (problem: Problem) =>
  problemAt(["items", index, ...pathOf(problem)], problem.message);

async function admitAll(gate: Gate, documents: readonly unknown[]) {
  const admitted: Admitted[] = [];
  const problems: Problem[] = [];
  const warnings: Problem[] = [];
  let newHosts = 0;
  for (const [index, document] of documents.entries()) {
    if (index % itemsPerTurn === 0) await yieldToOthers();
    const admission = gate.admit(document);
    warnings.push(...admission.warnings.slice(0, 100).map(inItem(index)));
    if (!admission.ok) {
      problems.push(...admission.problems.slice(0, 1000).map(inItem(index)));
      if (problems.length >= 1000) break;
      continue;
    }
    const { kind, object } = admission;
    if (kind === hypervisorKind && !(await gate.store.get(refOf(kind, object)))) newHosts++;
    admitted.push(admission);
  }
  for (const [index, item] of problems.length > 0 ? [] : admitted.entries()) {
    const current = () => gate.store.get(refOf(item.kind, item.object));
    problems.push(...(await gate.vet(item, current, admitted)).map(inItem(index)));
  }
  if (problems.length > 0) throw invalid("nothing was written, as the input", problems);
  assertRoomForHosts(gate, newHosts);
  return { admitted, warnings };
}

async function applyAll({ store }: Gate, admitted: readonly Admitted[], dryRun: boolean) {
  const results: Promise<Outcome>[] = [];
  const latest = new Map<string, Promise<unknown>>();
  for (const item of admitted) {
    // Two documents for one object take effect in their order.
    const { name, namespace } = item.object.metadata;
    const key = `${item.kind.kind}/${namespace}/${name}`;
    const result = Promise.resolve(latest.get(key)).then(() => apply(store, item, dryRun));
    latest.set(key, result);
    if (results.push(result) % itemsPerTurn > 0) continue;
    await Promise.all([...results.slice(-itemsPerTurn), yieldToOthers()]);
    latest.clear();
  }
  return Promise.all(results);
}
