import type { Store } from "../../adapters/store/store.ts";
import { sameJson } from "../../core/json.ts";
import { datasourceKind } from "../../core/resources/datasource.ts";
import { decisionKind } from "../../core/resources/decision-object.ts";
import { type Condition, findCondition } from "../../core/resources/fields.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import type { Kind } from "../../core/resources/kind.ts";
import { knowledgeKind } from "../../core/resources/knowledge.ts";
import { kpiKind } from "../../core/resources/kpi.ts";
import { reservationKind } from "../../core/resources/reservation.ts";
import type { Log } from "../../runtime/log.ts";
import { type Feed, Mirror } from "../../runtime/mirror.ts";
import { kvmHostOf, slotOf } from "./impls/kvm-digests.ts";

type Parts = Readonly<{ store: Store; log: Log; signal: AbortSignal }>;

/** A gap in a watch that is shorter than this is not worth a gap in the metrics. */
const maxLostMs = 60_000;

/** What KPIs need of the objects of one kind. It follows them from the first time that it is asked. */
export class Shelf<Digest> {
  readonly #mirror: Feed;
  readonly #signal: AbortSignal;
  readonly #digests = new Map<string, Digest>();
  #snapshot: readonly Digest[] | undefined;
  #isStarted = false;

  private constructor(
    follow: (put: (key: string, digest?: Digest) => void) => Feed,
    signal: AbortSignal,
  ) {
    this.#signal = signal;
    this.#mirror = follow((key, digest) => {
      if (sameJson(this.#digests.get(key), digest)) return;
      if (digest === undefined) this.#digests.delete(key);
      else this.#digests.set(key, digest);
      this.#snapshot = undefined;
    });
  }

  static of<T, D>(kind: Kind<T>, digestOf: (object: T) => D, { store, log, signal }: Parts) {
    return new Shelf<D>((put) => {
      const consume = (key: string, it: T | undefined) =>
        put(key, it === undefined ? undefined : digestOf(it));
      return new Mirror(store, kind, consume, log, { optional: true });
    }, signal);
  }

  /** Why it cannot be read yet, or any more. */
  get problem(): string | undefined {
    if (!this.#isStarted) void this.#mirror.start(this.#signal);
    this.#isStarted = true;
    const { kind, lostMs, status } = this.#mirror;
    if (status.synced && lostMs < maxLostMs) return undefined;
    return status.problem
      ? `it cannot list ${kind.plural}: ${status.problem}`
      : `it is listing ${kind.plural}`;
  }

  /** The same list for as long as nothing in it changes. */
  get all(): readonly Digest[] {
    this.#snapshot ??= [...this.#digests.values()];
    return this.#snapshot;
  }

  get(name: string): Digest | undefined {
    return this.#digests.get(name);
  }
}

type Stateful = Readonly<{
  metadata: Readonly<{ name: string }>;
  spec: Readonly<{ schedulingDomain?: string | undefined }>;
  status?: Readonly<{ conditions?: readonly Condition[] | undefined }> | undefined;
}>;

function stateOf({ metadata, spec, status }: Stateful) {
  const { status: ready = "Unknown", reason = "" } = findCondition(status, "Ready") ?? {};
  return { name: metadata.name, domain: spec.schedulingDomain ?? "", ready, reason };
}
export type State = ReturnType<typeof stateOf>;

/** For one term of a leader. */
export function openShelves(parts: Parts) {
  const named = {
    hypervisors: Shelf.of(hypervisorKind, kvmHostOf, parts),
    knowledges: Shelf.of(knowledgeKind, stateOf, parts),
    kpis: Shelf.of(kpiKind, stateOf, parts),
    datasources: Shelf.of(
      datasourceKind,
      (it) => ({
        ...stateOf(it),
        createdAt: it.metadata.creationTimestamp,
        nextSyncAt: it.status?.nextSyncTime,
      }),
      parts,
    ),
    decisions: Shelf.of(
      decisionKind,
      (it) => ({ ...stateOf(it), hasRun: Boolean(it.status?.result) }),
      parts,
    ),
    reservations: Shelf.of(
      reservationKind,
      (it) => ({ ...stateOf(it), domain: it.spec.schedulingDomain || "nova", ...slotOf(it) }),
      parts,
    ),
  };
  const byPlural = new Map<string, Shelf<unknown>>(Object.entries(named));
  return {
    ...named,
    /** For counting. */
    ofKind(kind: Kind): Shelf<unknown> {
      const shelf = byPlural.get(kind.plural) ?? Shelf.of(kind, () => true, parts);
      byPlural.set(kind.plural, shelf);
      return shelf;
    },
  };
}

export type Shelves = ReturnType<typeof openShelves>;
