import type { Viewpoint } from "../ledger/charge.ts";
import { type Fleet, hostNamed } from "../ledger/fleet.ts";
import { describeProblem, messageOf } from "../problems.ts";
import type { Scope } from "../resources/pipeline.ts";
import type { Candidates } from "./candidates.ts";
import type { Domain } from "./domain.ts";
import type { StepReport } from "./explanation.ts";
import type { Pipeline, Stage } from "./pipeline.ts";
import type { Request } from "./request.ts";
import { prepareRule, type Rule, RuleFailure } from "./rules.ts";
import { type Column, callerColumn, type Weighing, weighAll } from "./score.ts";
import type {
  Accounting,
  BoundFilter,
  HostOf,
  Read,
  StepContext,
  Terms,
  Weigh,
  WeigherContext,
} from "./step.ts";

/** Everything that a decision may read. */
export type World<T extends Terms> = Readonly<{
  domain: Domain<T>;
  ledger: Readonly<{ view(viewpoint: Viewpoint): Fleet<T["facts"]> }>;
  knowledge: T["knowledge"];
  now: number;
}>;

export type StepEvent = Readonly<{
  step: string;
  event: string;
  labels: Readonly<Record<string, string>>;
}>;

/** One request before one pipeline: prepares the steps in scope, and collects what they say. */
export class Hearing<T extends Terms> {
  readonly fleet: Fleet<T["facts"]>;
  /** The keys to the slots that the workload may use. */
  readonly keys: readonly string[];
  readonly notes: string[] = [];
  readonly events: StepEvent[] = [];
  /** Steps that were left out because they broke. */
  readonly failures: StepReport[] = [];
  readonly #pipeline: Pipeline<T>;
  readonly #request: Request<T>;
  readonly #world: World<T>;
  readonly #filters: readonly Stage<BoundFilter<T>>[];

  constructor(pipeline: Pipeline<T>, request: Request<T>, world: World<T>) {
    this.#pipeline = pipeline;
    this.#request = request;
    this.#world = world;
    this.#filters = pipeline.filters.filter((stage) => this.#inScope(stage.scope));
    const { lockSlots, emptyHosts, ignoredSlotTypes } = this.#accounting();
    const { workload, overridesPlans } = request;
    this.keys = world.domain.keysOf(workload, lockSlots);
    this.fleet = world.ledger.view({
      workload,
      keys: this.keys,
      emptyHosts,
      ignoredSlotTypes,
      overridesPlans,
    });
  }

  /** For the hold that follows the decision. */
  readonly footprintOn = (name: string): unknown => {
    const { domain, knowledge } = this.#world;
    const host = domain.footprintOf && hostNamed(this.fleet, name);
    if (!host) return undefined;
    return domain.footprintOf?.(this.#request.workload, host, { fleet: this.fleet, knowledge });
  };

  /** The pipeline's filters, then the guards that it does not list. Throws `RuleFailure`. */
  rules(): Rule<T>[] {
    const [broken] = this.#pipeline.brokenFilters;
    if (broken)
      throw new RuleFailure(broken.label, broken.problems.map(describeProblem).join("; "));
    const listed = this.#filters.filter((stage) => !this.#isSandboxed(stage));
    const { workload } = this.#request;
    const guards = this.#world.domain.guardsFor(workload).flatMap((guard) => {
      if (listed.some((stage) => stage.name === guard.name)) return [];
      const bound = guard.bind(undefined, []);
      if (!bound.ok) throw new RuleFailure(guard.name, "a guard cannot need params");
      const use = {
        label: guard.name,
        role: "guard",
        step: bound.value,
        trustCaller: true,
      } as const;
      return prepareRule(use, workload, this.#context(guard.name)) ?? [];
    });
    return [...listed.flatMap((stage) => this.#prepare(stage) ?? []), ...guards];
  }

  /** Hands each sandboxed filter to `attempt`. One that breaks harms nothing. */
  trySandboxedFilters(attempt: (rule: Rule<T>) => StepReport): StepReport[] {
    return this.#filters.flatMap((stage) => {
      if (!this.#isSandboxed(stage)) return [];
      try {
        const rule = this.#prepare(stage);
        return rule ? [attempt(rule)] : [];
      } catch (error) {
        return [{ step: stage.label, role: "filter", state: "failed", failure: messageOf(error) }];
      }
    });
  }

  /** The terms of the score. A weigher that breaks is left out. */
  columns(
    survivors: Candidates<T["facts"]>,
    live: Pick<WeigherContext<T>, "survivors" | "sizes">,
  ): Column<T>[] {
    const { weighers, brokenWeighers, spec } = this.#pipeline;
    const { workload, offer } = this.#request;
    for (const { label, problems } of brokenWeighers) {
      this.#leaveOut(label, problems.map(describeProblem).join("; "));
    }
    const columns: Column<T>[] = [];
    if (offer && spec.berth?.callerWeights !== "ties") {
      const squash = weighers.some((stage) => !this.#isSandboxed(stage));
      columns.push(callerColumn(survivors.weights, squash));
    }
    if (survivors.hosts.length === 0) return columns;

    const bestCallerWeight = offer ? highest(survivors.weights) : 0;
    const prepared: Weighing<T>[] = [];
    for (const stage of weighers) {
      const { label, scope, step, multiplier } = stage;
      const { weighsAnyHost = false } = step;
      if (!this.#inScope(scope) || (live.survivors.length === 0 && !weighsAnyHost)) continue;
      try {
        let read: Read<T> | undefined;
        const explainWith = (given: Read<T>) => {
          read = given;
        };
        const context = Object.assign(this.#context(label), live, {
          bestCallerWeight,
          explainWith,
        });
        const unscoped = step.prepare(workload, context);
        if (!unscoped) continue;
        const weigh = this.#limitedTo(scope, unscoped);
        const sandboxed = this.#isSandboxed(stage);
        prepared.push({ label, sandboxed, weigh, weighsAnyHost, read, multiplier });
      } catch (error) {
        this.#leaveOut(label, messageOf(error));
      }
    }
    // Where all would tie, the caller's weights are the whole of the score.
    if (offer && columns.length + prepared.length === 0) {
      return [callerColumn(survivors.weights, false)];
    }
    const onFailure = (label: string, error: unknown) => this.#leaveOut(label, messageOf(error));
    return [...columns, ...weighAll(prepared, survivors, onFailure)];
  }

  #leaveOut(step: string, failure: string): void {
    this.failures.push({ step, role: "weigher", state: "failed", failure });
  }

  #prepare({ label, step }: Stage<BoundFilter<T>>): Rule<T> | undefined {
    const trustCaller = this.#pipeline.spec.berth?.trustCaller ?? false;
    const use = { label, role: "filter", step, trustCaller } as const;
    return prepareRule(use, this.#request.workload, this.#context(label));
  }

  #context(step: string): StepContext<T> {
    return {
      fleet: this.fleet,
      knowledge: this.#world.knowledge,
      now: this.#world.now,
      note: (text) => void this.notes.push(`${step}: ${text}`),
      count: (event, labels = {}) => void this.events.push({ step, event, labels }),
    };
  }

  /** Only a probe may count room loosely: nothing can be claimed in room that is not there. */
  #accounting(): Accounting {
    const applied = this.#filters.filter((stage) => !this.#isSandboxed(stage));
    const wishes = [this.#request.accounting, ...applied.flatMap((it) => it.step.accounting ?? [])];
    const lockSlots = wishes.some((it) => it.lockSlots);
    const emptyHosts = wishes.some((it) => it.emptyHosts);
    const ignoredSlotTypes = wishes.flatMap((it) => it.ignoredSlotTypes);
    if (this.#request.mode === "probe") return { lockSlots, emptyHosts, ignoredSlotTypes };
    if (emptyHosts || ignoredSlotTypes.length > 0) {
      this.notes.push("Use and holds were counted in full: only a read-only call can ignore them.");
    }
    return { lockSlots, emptyHosts: false, ignoredSlotTypes: [] };
  }

  #isSandboxed({ scope }: Stage<unknown>): boolean {
    return scope.sandbox === true && !this.#request.sandboxed;
  }

  #inScope({ specSelectors = [] }: Scope): boolean {
    return specSelectors.every(
      (selector) =>
        this.#world.domain.matchesWorkload(selector, this.#request.workload) ===
        (selector.action === "continue"),
    );
  }

  #limitedTo({ hostSelectors = [] }: Scope, weigh: Weigh<T>): Weigh<T> {
    if (hostSelectors.length === 0) return weigh;
    const isSelected = (host: HostOf<T>) =>
      hostSelectors.reduce((selected, selector) => {
        const matches = this.#world.domain.matchesHost(selector, host);
        if (selector.operation === "union") return selected || matches;
        return selected && matches === (selector.operation === "intersection");
      }, true);
    return (host, weight) => (isSelected(host) ? weigh(host, weight) : 0);
  }
}

function highest(numbers: Float64Array): number {
  let best = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index] ?? 0;
    if (number > best) best = number;
  }
  return best;
}
