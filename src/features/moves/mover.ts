import { hasReason } from "../../adapters/store/api-error.ts";
import type { Store } from "../../adapters/store/store.ts";
import type { Move } from "../../core/ledger/holds.ts";
import { messageOf } from "../../core/problems.ts";
import {
  type Descheduling,
  deschedulingKind,
  endingOf,
} from "../../core/resources/descheduling.ts";
import { findCondition } from "../../core/resources/fields.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import { repeat } from "../../runtime/timing.ts";
import { noted } from "./entries.ts";
import { hadHold, takeUp } from "./intake.ts";
import type { MoverParts } from "./parts.ts";
import { polls } from "./policy.ts";
import { isRecordOf, recordNameOf } from "./records.ts";
import { isOutcome } from "./report.ts";
import { Turn } from "./turn.ts";
import { Waitlist } from "./waitlist.ts";

type Seen = Readonly<{ move: Move; name: string; awaited: string | undefined }>;

const reconciledAtOnce = 8;

/**
 * Carries out every planned move of a VM, for one term of office. The hold in the journal is
 * the truth, and its Descheduling is written from it. The keys are the Deschedulings' names.
 */
export class Mover {
  readonly #parts: MoverParts;
  readonly #signal: AbortSignal;
  readonly #waitlist: Waitlist;
  readonly #loop: ReconcileLoop;
  /** By VM, as of the last survey. */
  #seen = new Map<string, Seen>();
  #vmOf = new Map<string, string>();
  /** These are retried with a growing pause, which polling must not cut short. */
  readonly #failing = new Set<string>();

  constructor(parts: MoverParts, signal: AbortSignal) {
    this.#parts = parts;
    this.#signal = signal;
    this.#waitlist = new Waitlist(parts);
    const reconcile = (name: string) => this.#reconcile(name);
    this.#loop = new ReconcileLoop("moves", reconcile, parts.log, reconciledAtOnce);
  }

  async run(store: Store): Promise<void> {
    const { scheduler, policy, log } = this.#parts;
    const signal = this.#signal;
    const surveys = new ReconcileLoop("moves", async () => this.#survey(), log);
    const onAmended = () => surveys.markAfter("", 0);
    scheduler.on("amended", onAmended);
    const mark = (name: string) => this.#loop.mark(name);
    await new Mirror(store, deschedulingKind, mark, log, { optional: true }).start(signal);
    this.#survey();
    await Promise.all([
      this.#loop.run(signal),
      surveys.run(signal),
      repeat(policy.pollMs, signal, () => this.#poll()),
    ]);
    scheduler.off("amended", onAmended);
  }

  /** Marks the moves whose hold, or whose place in the queue, has changed. */
  #survey(): void {
    this.#waitlist.review();
    const before = this.#seen;
    this.#seen = new Map();
    this.#vmOf = new Map();
    for (const [vm, move] of this.#parts.scheduler.ledger.moves) {
      if (move.subject !== "workload") continue;
      const earlier = before.get(vm);
      const name = earlier?.move === move ? earlier.name : recordNameOf(move);
      const awaited = this.#waitlist.awaitedBy(vm);
      this.#seen.set(vm, { move, name, awaited });
      this.#vmOf.set(name, vm);
      if (earlier?.move !== move || earlier.awaited !== awaited) this.#loop.mark(name);
    }
    for (const { name } of before.values()) if (!this.#vmOf.has(name)) this.#loop.mark(name);
  }

  /** A move that waits in the queue costs no call, unless its VM seems to have left. */
  #poll(): void {
    this.#survey();
    const { ledger } = this.#parts.scheduler;
    for (const [vm, { move, name, awaited }] of this.#seen) {
      const isAtRest = awaited !== undefined && ledger.reportOf(move.source)?.workloads.has(vm);
      if (!isAtRest && !this.#failing.has(name)) this.#loop.mark(name);
    }
  }

  async #reconcile(name: string): Promise<void> {
    const record = await this.#parts.records.read(name);
    try {
      const move = this.#moveOf(name, record);
      if (move) await this.#advance(move, record && isRecordOf(move, record) ? record : undefined);
      else if (record) await this.#settle(record);
      this.#failing.delete(name);
    } catch (error) {
      this.#failing.add(name);
      if (record && !hasReason(error, "Conflict")) await this.#complain(record, error);
      throw error;
    }
  }

  #moveOf(name: string, record: Descheduling | undefined): Move | undefined {
    this.#signal.throwIfAborted();
    const move = this.#parts.scheduler.ledger.moves.get(
      this.#vmOf.get(name) ?? record?.spec.ref ?? "",
    );
    return move?.subject === "workload" && recordNameOf(move) === name ? move : undefined;
  }

  async #advance(move: Move, record: Descheduling | undefined): Promise<void> {
    const { scheduler, records } = this.#parts;
    if (move.progress?.isRecorded) {
      const parts = { ...this.#parts, waitlist: this.#waitlist, signal: this.#signal };
      if (this.#seen.get(move.workloadId)?.move !== move) this.#waitlist.review();
      return new Turn(parts, move, record).take();
    }
    const written = record ?? (await records.createFor(move));
    await scheduler.amend(({ ledger }) => {
      const held = this.#moveOf(written.metadata.name, written);
      if (held) ledger.hold(noted(held, { isRecorded: true }));
    });
  }

  /** A Descheduling without a hold is a request, or over. Either is deleted when it is old. */
  async #settle(record: Descheduling): Promise<void> {
    const { records, policy } = this.#parts;
    const { name, creationTimestamp } = record.metadata;
    const since = findCondition(record.status, "Ready")?.lastTransitionTime ?? creationTimestamp;
    const leftMs = since ? Date.parse(since) + policy.keepMs - Date.now() : policy.keepMs;
    const isOpen = endingOf(record) === undefined;
    if (leftMs <= 0 && !(isOpen && hadHold(record))) return records.delete(record);
    this.#loop.markAfter(name, leftMs);
    const report = isOpen ? await takeUp(this.#parts, record, this.#signal) : undefined;
    if (!report) return;
    await records.write(record, report);
    if (!isOutcome(report) && !policy.ban) this.#loop.markAfter(name, polls.rest * policy.pollMs);
  }

  /** Whatever waits says why. */
  async #complain(record: Descheduling, error: unknown): Promise<void> {
    const move = this.#moveOf(record.metadata.name, record);
    // Written without its hold, it would look like a fresh request.
    if (!move && hadHold(record)) return;
    const phase = move?.startedAt === undefined ? "Waiting" : "Migrating";
    const message = `will try again: ${messageOf(error)}`;
    await this.#parts.records.write(record, { phase, message }, move).catch(() => {});
  }
}
