import { refAt, type Store } from "../../adapters/store/store.ts";
import type { Closure, Move } from "../../core/ledger/holds.ts";
import { cancelMoves } from "../../core/planner/commit.ts";
import type { Resource } from "../../core/resources/kind.ts";
import {
  type NodeMaintenance,
  nodeMaintenanceKind,
} from "../../core/resources/node-maintenance.ts";
import type { Machine } from "./machines.ts";
import { closureFor, type Prover } from "./prover.ts";
import { ownerOf, ownerPrefix } from "./request.ts";
import type { RequestBook } from "./request-book.ts";

type Held = Closure | Move;

const heldIn = ({ ledger }: Prover): Held[] =>
  [...ledger.closures.values(), ...ledger.moves.values()].filter(
    (it) => it.owner.startsWith(ownerPrefix) && !(it.kind === "move" && it.isCancelled),
  );

/** What the requests hold, in every ledger. Nothing is journalled unless it changes. */
export class Holds {
  readonly #provers: readonly Prover[];

  constructor(provers: readonly Prover[]) {
    this.#provers = provers;
  }

  /** The ids of the plans that are held, whatever their requests' statuses say. */
  get plans(): Set<string | undefined> {
    return new Set(this.#provers.flatMap(heldIn).map(({ requestId }) => requestId));
  }

  /** Whether a planned move leads to the machine. */
  isTarget(machine: Machine): boolean {
    return this.#provers.some(({ ledger, hostOf }) =>
      ledger.promisesOn(hostOf(machine) ?? "").holds.some(({ kind }) => kind === "move"),
    );
  }

  /** A request that waits for a build to end closes its host before its grant, without a plan id. */
  async close(request: NodeMaintenance, machine: Machine, isGranted = true): Promise<void> {
    for (const { ledger, hostOf, closes, amend } of this.#provers) {
      const host = hostOf(machine);
      if (host === undefined || !closes(request)) continue;
      const { requestId, ...bare } = closureFor(request, host);
      const held = ledger.closures.get(host);
      if (isGranted ? held?.requestId === requestId : held) continue;
      await amend((live) => live.hold(isGranted ? { ...bare, requestId } : bare));
    }
  }

  /** Starts nothing more. A move that is under way runs out. */
  cancel(request: NodeMaintenance): Promise<void> {
    return this.#end((it) => it.kind === "move" && it.owner === ownerOf(request));
  }

  release(request: NodeMaintenance): Promise<void> {
    return this.#end((it) => it.owner === ownerOf(request));
  }

  /** Opens the hosts that were closed ahead of a grant, but for those of these owners. */
  reopenUngranted(keep: ReadonlySet<string>): Promise<void> {
    return this.#end(({ owner, requestId }) => !requestId && !keep.has(owner));
  }

  /** Ends the plans whose request is gone. `beforeOpening` gets each host that one had closed. */
  async sweep(book: RequestBook, store: Store, beforeOpening: (host: string) => Promise<void>) {
    const all = this.#provers.flatMap(heldIn);
    for (const [plan, owner] of new Map(all.map((it) => [it.requestId, it.owner]))) {
      const key = owner.slice(ownerPrefix.length);
      const isAuthor = (request: Pick<Resource, "metadata"> | undefined) =>
        request && plan?.startsWith(`${request.metadata.uid}.`);
      if (!plan || isAuthor(book.get(key))) continue;
      if (isAuthor(await store.get(refAt(nodeMaintenanceKind, key)))) continue;
      await this.#end((it) => it.kind === "move" && it.requestId === plan);
      for (const { kind, requestId, host } of all) {
        if (kind === "closure" && requestId === plan) await beforeOpening(host);
      }
      await this.#end((it) => it.requestId === plan);
    }
  }

  async #end(isDue: (held: Held) => boolean): Promise<void> {
    const amendments = this.#provers.map((prover) => {
      const due = heldIn(prover).filter(isDue);
      if (due.length === 0) return undefined;
      return prover.amend((ledger) => {
        for (const { kind, host, owner } of due) {
          if (kind === "move") cancelMoves(ledger, owner, prover.slotsFollow);
          else ledger.reopen(host);
        }
      });
    });
    await Promise.all(amendments);
  }
}
