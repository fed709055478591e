import { keyOf, type Store } from "../../adapters/store/store.ts";
import { check, describeProblem, messageOf } from "../../core/problems.ts";
import { type Resource, resource } from "../../core/resources/kind.ts";
import {
  maintenanceConfigKind,
  maintenanceConfigName,
} from "../../core/resources/maintenance-config.ts";
import { configProblems } from "../../core/resources/maintenance-rules.ts";
import {
  type NodeMaintenance,
  nodeMaintenanceKind,
} from "../../core/resources/node-maintenance.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import { Grants } from "./grants.ts";
import { Holds } from "./holds.ts";
import { isOver } from "./lifecycle.ts";
import type { Machine } from "./machines.ts";
import { type Policy, policyOf } from "./policy.ts";
import type { Prover } from "./prover.ts";
import { isGranted, phaseOf } from "./request.ts";
import { type PhaseListener, RequestBook } from "./request-book.ts";
import type { Side } from "./side.ts";
import { type Surroundings, untilFollowed } from "./surroundings.ts";
import { Turn } from "./turn.ts";

type Parts = Readonly<{
  store: Store;
  namespace: string;
  surroundings: Surroundings;
  provers: readonly Prover[];
  sides: readonly Side[];
  onPhase: PhaseListener;
  log: Log;
}>;

const roundMs = { regular: 10_000, soonest: 250 };
/** After a round, the fleet's changes wait this many times as long as it took. */
const restFactor = 10;
const reconciledAtOnce = 8;

/** Grants and carries out NodeMaintenances, for one term of office. */
export class MaintenanceController {
  readonly book: RequestBook;
  readonly #parts: Parts;
  readonly #term: AbortSignal;
  readonly #holds: Holds;
  readonly #grants: Grants;
  readonly #rounds: ReconcileLoop;
  readonly #requests: ReconcileLoop;
  readonly #feeds;
  /** The turns that are draining just now. */
  readonly #drains = new Map<string, AbortController>();
  #policy: Policy = policyOf();
  #configFault: string | undefined;
  #restMs = roundMs.soonest;
  #hasPending = false;

  constructor(parts: Parts, term: AbortSignal) {
    const { store, namespace, surroundings, provers, onPhase, log } = parts;
    this.#parts = parts;
    this.#term = term;
    const onChange = (key: string, before?: NodeMaintenance) => this.#onRequest(key, before);
    this.book = new RequestBook(store, { onChange, onPhase });
    this.#holds = new Holds(provers);
    const { machines } = surroundings;
    this.#grants = new Grants({
      book: this.book,
      holds: this.#holds,
      machines,
      provers,
      signal: term,
    });
    const reconcile = (key: string) => this.#reconcile(key);
    this.#requests = new ReconcileLoop("maintenance", reconcile, log, reconciledAtOnce);
    this.#rounds = new ReconcileLoop("maintenance", () => this.#round(), log);
    // Unparsed, since to skip a faulty one would be to grant by the defaults.
    const anyConfig = { ...maintenanceConfigKind, schema: resource };
    this.#feeds = [
      new Mirror(store, anyConfig, this.#onConfig, log, { optional: true, namespace }),
      new Mirror(store, nodeMaintenanceKind, this.book.take, log, { optional: true }),
    ];
  }

  /** The machines whose requests are pending. */
  get waiting(): Machine[] {
    const pending = this.book.all.filter((it) => !isGranted(it));
    return pending.flatMap(
      ({ spec }) => this.#parts.surroundings.machines.find(spec.nodeName) ?? [],
    );
  }

  async run(): Promise<void> {
    await Promise.all(this.#feeds.map((feed) => feed.start(this.#term)));
    this.#term.addEventListener("abort", () => {
      for (const drain of this.#drains.values()) drain.abort();
    });
    this.#rounds.mark("");
    await Promise.all([this.#rounds.run(this.#term), this.#requests.run(this.#term)]);
  }

  notice(names: readonly string[]): void {
    for (const name of names) for (const key of this.book.keysFor(name)) this.#requests.mark(key);
    if (this.#hasPending) this.#rounds.markAfter("", this.#restMs);
  }

  async #reconcile(key: string): Promise<void> {
    const request = this.book.get(key);
    if (!request) return;
    const { store, sides, surroundings } = this.#parts;
    const parts = {
      ...{ store, sides, book: this.book, holds: this.#holds, machines: surroundings.machines },
      ready: () => surroundings.ready(),
      policy: () => this.#policy,
    };
    // Only a drain is cut short: an unanswered call that closes a host might land after its undoing.
    const isDraining = phaseOf(request) === "Draining" && !isOver(request);
    const drain = isDraining ? new AbortController() : undefined;
    if (drain) this.#drains.set(key, drain);
    try {
      const againMs = await new Turn(parts, request, drain?.signal ?? this.#term).take();
      if (againMs !== undefined) this.#requests.markAfter(key, againMs);
    } catch (error) {
      if (!drain?.signal.aborted) throw error;
    } finally {
      this.#drains.delete(key);
    }
  }

  async #round(): Promise<void> {
    const { store, surroundings, sides } = this.#parts;
    const start = performance.now();
    this.#rounds.markAfter("", roundMs.regular);
    this.#hasPending = this.book.all.some((it) => !isGranted(it));
    if (!this.#hasPending && this.#holds.plans.size === 0) return;
    await untilFollowed(this.#feeds, this.#term);
    const fault = await surroundings.ready().then(() => this.#configFault, messageOf);
    this.#term.throwIfAborted();
    const sweeping = this.#holds.sweep(this.book, store, async (host) => {
      for (const side of sides) await side.reclaim?.(host, this.#term);
    });
    // A host that cannot be opened must not hold up the others.
    await sweeping.finally(() => this.#grants.round(fault ?? this.#policy));
    this.#restMs = Math.max(roundMs.soonest, (performance.now() - start) * restFactor);
    if (this.#grants.isSettling) this.#rounds.markAfter("", Math.max(this.#restMs, 1000));
  }

  #onRequest(key: string, before: NodeMaintenance | undefined): void {
    const request = this.book.get(key);
    if (!request || isOver(request)) this.#drains.get(key)?.abort();
    this.#requests.mark(key);
    const [was, is] = [before, request].map((it) => it && standingOf(it));
    // A moment's delay lets the requests of one batch meet in one round.
    if (was !== is) this.#rounds.markAfter("", 50);
  }

  readonly #onConfig = (key: string, object: Resource | undefined): void => {
    if (key !== keyOf({ name: maintenanceConfigName, namespace: this.#parts.namespace })) return;
    const checked = object && check(maintenanceConfigKind.schema, object);
    const spec = checked?.ok ? checked.value.spec : undefined;
    const [problem] = checked?.ok === false ? checked.problems : configProblems(spec ?? {});
    this.#configFault =
      problem && `the MaintenanceOperatorConfig is invalid: ${describeProblem(problem)}`;
    if (!problem) this.#policy = policyOf(spec);
    this.#rounds.mark("");
    for (const { metadata } of this.book.all) this.#requests.mark(keyOf(metadata));
  };
}

/** All of a request that a round's outcome depends on. */
function standingOf(request: NodeMaintenance): string {
  const phase = phaseOf(request);
  const isAtWork = isGranted(request) && phase !== "DrainFailed";
  return isAtWork ? "granted" : `${phase} ${request.metadata.generation}`;
}
