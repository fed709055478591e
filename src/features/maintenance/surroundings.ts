import { ApiError } from "../../adapters/store/api-error.ts";
import type { Store } from "../../adapters/store/store.ts";
import { deschedulingKind } from "../../core/resources/descheduling.ts";
import { type Node, nodeKind } from "../../core/resources/node.ts";
import type { Log } from "../../runtime/log.ts";
import { type Feed, Mirror } from "../../runtime/mirror.ts";
import { pause } from "../../runtime/timing.ts";
import { type HypervisorIndex, Machines, type Notice } from "./machines.ts";
import { MoveRecords } from "./move-records.ts";

type Parts = Readonly<{
  store: Store;
  cluster: Store | undefined;
  hypervisors: HypervisorIndex;
  notice: Notice;
  /** Called at the first need. */
  onNeed: (() => void) | undefined;
  log: Log;
}>;

/**
 * What maintenance reads beside its own kinds, for one term. Nothing is followed before the first
 * need, so a site that never drains a host pays nothing, and needs no rights, for it.
 */
export class Surroundings {
  readonly machines: Machines;
  readonly records = new MoveRecords();
  readonly #feeds: Feed[];
  readonly #term: AbortSignal;
  #follow: (() => void) | undefined;

  constructor({ store, cluster, hypervisors, notice, onNeed, log }: Parts, term: AbortSignal) {
    const nodes = new Map<string, Node>();
    this.machines = new Machines(hypervisors, nodes);
    this.#term = term;
    const onNode = (name: string, node: Node | undefined) => {
      if (node) nodes.set(name, node);
      else nodes.delete(name);
      notice([name]);
    };
    const moves = new Mirror(
      store,
      deschedulingKind,
      (name, descheduling) => {
        const host = descheduling?.spec.prevHost ?? this.records.hostOf(name) ?? "";
        this.records.take(name, descheduling);
        notice([host, hypervisors.find(host)?.object ?? host]);
      },
      log,
      { optional: true },
    );
    this.#feeds = cluster ? [moves, new Mirror(cluster, nodeKind, onNode, log)] : [moves];
    this.#follow = () => {
      for (const feed of this.#feeds) void feed.start(term);
      onNeed?.();
    };
  }

  /** Rejects while any of it cannot be followed. */
  async ready(): Promise<void> {
    this.#follow?.();
    this.#follow = undefined;
    await untilFollowed(this.#feeds, this.#term);
  }
}

export async function untilFollowed(feeds: readonly Feed[], term: AbortSignal): Promise<void> {
  for (;;) {
    term.throwIfAborted();
    const lost = feeds.find(({ lostMs }) => lostMs > 0);
    if (lost) {
      const why = `cannot follow ${lost.kind.plural}: ${lost.status.problem}`;
      throw new ApiError("ServiceUnavailable", why);
    }
    if (feeds.every(({ status }) => status.synced)) return;
    await pause(20, term);
  }
}
