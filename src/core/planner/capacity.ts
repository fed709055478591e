import { Examiner } from "../engine/examiner.ts";
import { Hearing } from "../engine/hearing.ts";
import type { Pipeline } from "../engine/pipeline.ts";
import { requestFor } from "../engine/request.ts";
import type { HostOf, Terms } from "../engine/step.ts";
import { type Amounts, amountOf, mapAmounts, nothing } from "../ledger/amounts.ts";
import type { Rejection } from "../ledger/verdict.ts";
import type { ZoneRooms } from "../ledger/zone-room.ts";
import { greatest } from "./bisect.ts";
import { type Filled, hostFiller, type Ruling, timesWithin } from "./fill-host.ts";
import type { Board, Breathe } from "./plan.ts";

export type Question<T extends Terms> = Readonly<{
  /** With an id that nothing in the ledger has. */
  workload: T["workload"];
  pipeline: Pipeline<T>;
  /** How many copies a host may take under the rules that count workloads across hosts. */
  allowance?: ((host: HostOf<T>) => number) | undefined;
}>;

export type Headroom<T extends Terms> = Readonly<{
  /** Each by itself. `Pool` adds them up. */
  hosts: readonly Filled<T>[];
  /** What caps the copies of all hosts together, such as a quota. */
  ceiling: Readonly<{ copies: number; stop: Ruling<T, Rejection> }> | undefined;
  zoneRooms: ZoneRooms | undefined;
  notes: readonly string[];
}>;

/** A host takes no more than this, so that a workload that needs nothing is no endless count. */
const mostOnOneHost = 1_000_000;

/**
 * How many copies of a workload each host would take. Weighers only choose among the hosts that
 * pass, so the count needs none of them. The board must not change meanwhile. Throws `RuleFailure`.
 */
export async function countHeadroom<T extends Terms>(
  board: Board<T>,
  question: Question<T>,
  breathe: Breathe,
): Promise<Headroom<T>> {
  const { workload, pipeline, allowance } = question;
  const hearing = new Hearing(pipeline, requestFor<T>(workload), board);
  const fill = hostFiller(workload, hearing.rules());
  const hosts: Filled<T>[] = [];
  for (const host of hearing.fleet.hosts) {
    const pause = breathe();
    if (pause) await pause;
    hosts.push(fill(host, Math.min(allowance?.(host) ?? mostOnOneHost, mostOnOneHost)));
  }
  const ceiling = ceilingOf(board, question, hosts);
  return { hosts, ceiling, zoneRooms: hearing.fleet.zoneRooms(), notes: hearing.notes };
}

/** A quota does not see the copies, so it is asked for the largest batch that it would admit. */
function ceilingOf<T extends Terms>(
  board: Board<T>,
  { workload, pipeline }: Question<T>,
  hosts: readonly Filled<T>[],
): Headroom<T>["ceiling"] {
  const witness = hosts.find(({ copies }) => copies > 0)?.host;
  if (!witness) return undefined;
  let stop: Ruling<T, Rejection> | undefined;
  const all = hosts.reduce((sum, { copies }) => sum + copies, 0);
  const copies = greatest(1, all, (batchSize) => {
    const batch = requestFor<T>({ ...workload, batchSize, group: undefined });
    const examiner = new Examiner(new Hearing(pipeline, batch, board).rules());
    examiner.examine(witness);
    const { rule, rejection } = examiner;
    if (rule && rejection) stop = [rule, rejection];
    return !rejection;
  });
  return stop && { copies, stop };
}

/** Adds hosts up, within what their zones can spare beside the holds of other projects. */
export class Pool<T extends Terms> {
  readonly #headroom: Headroom<T>;
  readonly #spare: Map<string, Amounts>;
  readonly #exhausted = new Set<string>();
  readonly #withSlots = new Set<string>();
  #copies = 0;

  constructor(headroom: Headroom<T>) {
    this.#headroom = headroom;
    this.#spare = new Map(headroom.zoneRooms?.spare);
  }

  get copies(): number {
    return Math.min(this.#copies, this.#headroom.ceiling?.copies ?? this.#copies);
  }

  get isAtCeiling(): boolean {
    return this.copies < this.#copies;
  }

  /** Copies that lie partly in a slot were charged to their zone in full, and more may fit. */
  get isCautious(): boolean {
    return [...this.#exhausted].some((zone) => this.#withSlots.has(zone));
  }

  /** Returns how many of its copies count. Those that lie in the workload's own slots all do. */
  add({ host: { name, zone = "" }, copies, charge }: Filled<T>): number {
    const spare = this.#spare.get(zone);
    let counted = copies;
    if (spare && copies > 0) {
      const slots = this.#headroom.zoneRooms?.ownSlotsOn(name) ?? nothing;
      const covered = mapAmounts(spare, (_, resource) => amountOf(slots, resource));
      const inSlots = Math.min(copies, timesWithin(charge, covered));
      const paid = Math.min(copies - inSlots, timesWithin(charge, spare));
      const rest = mapAmounts(spare, (had, resource) => had - paid * amountOf(charge, resource));
      this.#spare.set(zone, rest);
      counted = inSlots + paid;
      if (slots !== nothing) this.#withSlots.add(zone);
      if (counted < copies) this.#exhausted.add(zone);
    }
    this.#copies += counted;
    return counted;
  }
}
