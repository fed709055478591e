import { describeStaleness } from "../../core/knowledge/knowledge-base.ts";
import { describeProblem, type Problem, problemAt, unknownName } from "../../core/problems.ts";
import type { Condition } from "../../core/resources/fields.ts";
import type { KpiSpec } from "../../core/resources/kpi.ts";
import type { Work } from "../../core/work.ts";
import { Lacking } from "../../runtime/inputs.ts";
import type { Family } from "./families.ts";
import { KpiInputs, type KpiStock } from "./impl.ts";
import { impls } from "./impls/catalog.ts";

/** What a scrape would measure, and from what. */
export type Task = Readonly<{ inputs: KpiInputs; work: Work<readonly Family[]> }>;

/** A KPI is ready, and has a task, exactly while its metrics are exported. */
export type Standing = Readonly<{
  readyCount: number;
  totalCount: number;
  ready: Condition;
  task?: Task;
}>;

const unknownImpl = ({ impl }: KpiSpec) => unknownName("impl", impl, impls.keys());

/** What the spec alone shows to be wrong. */
export function faultsOfKpi(spec: KpiSpec): readonly Problem[] {
  const survey = impls.get(spec.impl)?.bind(spec.opts);
  if (!survey) return [problemAt(["spec", "impl"], unknownImpl(spec))];
  return survey.ok ? [] : survey.problems;
}

export function standingOf(spec: KpiSpec, stock: KpiStock, now: number): Standing {
  const lacks = dependencyLacks(spec, stock);
  const unready = lacks.filter((it) => it !== undefined);
  const counts = { readyCount: lacks.length - unready.length, totalCount: lacks.length };
  const not = (reason: string, message: string): Standing => ({
    ...counts,
    ready: { type: "Ready", status: "False", reason, message },
  });

  const survey = impls.get(spec.impl)?.bind(spec.opts);
  if (!survey) return not("UnsupportedImpl", unknownImpl(spec));
  if (!survey.ok) return not("InvalidOptions", survey.problems.map(describeProblem).join("; "));
  if (unready.length > 0) return not("UnreadyDependencies", [...new Set(unready)].join("; "));
  const inputs = new KpiInputs(spec, stock);
  try {
    const work = survey.value(inputs);
    const { freshness } = inputs;
    if (freshness && now >= freshness.staleAt)
      return not("DataStale", describeStaleness(freshness));
    const message = "its metrics are exported";
    const ready = {
      type: "Ready",
      status: "True",
      reason: "AllDependenciesReady",
      message,
    } as const;
    return { ...counts, ready, task: { inputs, work } };
  } catch (error) {
    if (error instanceof Lacking) return not("DataLacking", error.message);
    throw error;
  }
}

/** For each listed dependency, why it is not ready. */
function dependencyLacks({ dependencies = {} }: KpiSpec, { shelves }: KpiStock) {
  const lists = [
    { kind: "Datasource", shelf: shelves.datasources, listed: dependencies.datasources },
    { kind: "Knowledge", shelf: shelves.knowledges, listed: dependencies.knowledges },
  ];
  return lists.flatMap(({ kind, shelf, listed = [] }) =>
    listed.map(({ name = "" }) => {
      if (shelf.problem) return shelf.problem;
      const state = shelf.get(name);
      if (!state) return `the ${kind} ${name} does not exist`;
      if (state.ready === "True") return undefined;
      return `the ${kind} ${name} is not ready${state.reason && ` (${state.reason})`}`;
    }),
  );
}
