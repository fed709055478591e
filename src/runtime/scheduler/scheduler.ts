import { EventEmitter } from "node:events";
import { v7 as timeOrderedId } from "uuid";
import type { Journal } from "../../adapters/journal/journal.ts";
import { ApiError } from "../../adapters/store/api-error.ts";
import { decide } from "../../core/engine/decide.ts";
import type { Decision } from "../../core/engine/decision.ts";
import type { Domain, StepCatalog } from "../../core/engine/domain.ts";
import type { Explanation } from "../../core/engine/explanation.ts";
import type { StepEvent } from "../../core/engine/hearing.ts";
import { type LiveWorld, place } from "../../core/engine/place.ts";
import type { Request } from "../../core/engine/request.ts";
import { type Step, type Terms, trueAccounting } from "../../core/engine/step.ts";
import type { Claim } from "../../core/ledger/holds.ts";
import { Ledger } from "../../core/ledger/ledger.ts";
import type { Board } from "../../core/planner/plan.ts";
import { messageOf } from "../../core/problems.ts";
import type { SchedulingDomain } from "../../core/resources/pipeline.ts";
import type { JournalWriter } from "./journal-writer.ts";
import { PipelineBook } from "./pipeline-book.ts";

export type Call<T extends Terms> = Readonly<{
  pipeline: string;
  request: Request<T>;
  skipsHistory?: boolean;
}>;

export type Placed = Readonly<{ decision: Decision; hosts: readonly string[] }>;

/** What goes back on a scheduler route. `isShadow` tells the caller to keep its own choice. */
export type SchedulerReply = Readonly<{
  hosts: readonly string[];
  decisionId: string | undefined;
  isShadow: boolean;
}>;

/** What is known of a decision, and not journalled. */
export type Aside = Readonly<{ events: readonly StepEvent[]; wantsHistory: boolean | undefined }>;

type Events = {
  /** Once the decision is in the journal. */
  decided: [decision: Decision, aside: Aside];
  expired: [claim: Claim];
  /** Once a change to the planned moves or the closures may be in the journal. */
  amended: [];
  closed: [];
};

type Parts<T extends Terms> = Readonly<{
  domain: Domain<T>;
  knowledge: T["knowledge"];
  writer: JournalWriter;
  claimMs: number;
  /** What keeps the whole server from answering. */
  obstacle?(): string | undefined;
  /** Why hosts may be stale through no fault of theirs. No request is refused for that. */
  blindSpot?(): string | undefined;
  /** Refreshes offered hosts that are all about to be refused. It may return why it could not. */
  secondLook?: ((offered: readonly string[]) => Promise<string | undefined>) | undefined;
  now(): number;
}>;

/** One domain's live ledger, with its pipelines. No answer leaves before it is journalled. */
export class Scheduler<T extends Terms> extends EventEmitter<Events> {
  readonly domain: Domain<T>;
  readonly ledger: Ledger<T["facts"]>;
  readonly pipelines: PipelineBook<T>;
  readonly #parts: Parts<T>;
  #isOpen = false;
  #expiredClaims = 0;

  constructor(parts: Parts<T>) {
    super();
    this.setMaxListeners(0);
    this.domain = parts.domain;
    this.ledger = new Ledger(parts.now());
    this.pipelines = new PipelineBook(parts.domain);
    this.#parts = parts;
  }

  /** Why it cannot answer now. */
  get problem(): string | undefined {
    const { failure } = this.#parts.writer;
    const { staleCount, hostCount } = this.ledger;
    const obstacle = this.#parts.obstacle?.();
    if (obstacle) return obstacle;
    if (!this.#isOpen) return "the fleet and its holds are still loading";
    if (failure) return `the journal cannot be written: ${failure.message}`;
    if (staleCount * 2 <= hostCount) return undefined;
    return `the figures of ${staleCount} of ${hostCount} hosts are stale`;
  }

  get expiredClaims(): number {
    return this.#expiredClaims;
  }

  /** Call it once the ledger has the whole fleet. */
  async open(journal: Journal): Promise<void> {
    this.ledger.restore(await journal.holdsOf(this.domain.name));
    this.ledger.advance(this.#parts.now());
    this.#survey();
    this.#isOpen = true;
  }

  /** The holds are now another replica's business. */
  close(): void {
    this.#isOpen = false;
    this.ledger.restore([]);
    this.emit("closed");
  }

  assertReady(): void {
    const { problem } = this;
    if (problem) throw new ApiError("ServiceUnavailable", `Berth is not ready: ${problem}`);
  }

  place(call: Call<T>): Promise<Placed> {
    const { offer, mode, shadow } = call.request;
    const isOffered = mode === "claim" && !shadow && (offer?.names.length ?? 0) > 0;
    return this.#place(call, isOffered && this.#parts.secondLook !== undefined);
  }

  async #place(call: Call<T>, isProvisional: boolean): Promise<Placed> {
    const { pipeline, request, skipsHistory } = call;
    this.assertReady();
    const world = { ...this.#world(), isProvisional };
    const steps = this.pipelines.ready(pipeline);
    const { outcome, hosts, claim, released, shadow, explanation, refusals, hearing } = place(
      steps,
      request,
      world,
    );
    if (isProvisional && hosts.length === 0 && !claim) {
      const doubt = await this.#parts.secondLook?.(request.offer?.names ?? []);
      if (doubt) throw new ApiError("ServiceUnavailable", `Berth cannot tell: ${doubt}`);
      return this.#place(call, false);
    }
    const { workload, mode } = request;
    const decision: Decision = {
      id: timeOrderedId(),
      time: new Date(world.now).toISOString(),
      domain: this.domain.name,
      workloadId: workload.id,
      requestId: workload.requestId,
      intent: workload.intent,
      ...{
        pipeline,
        mode,
        outcome,
        host: hosts[0],
        shadow,
        workload,
        claim,
        released,
        explanation,
      },
    };
    await this.#commit({ decision, refusals });
    const wantsHistory = skipsHistory ? false : steps.spec.createHistory;
    this.emit("decided", decision, { events: hearing.events, wantsHistory });
    const isForStaleness = !hosts[0] && explanation.reasons.some((it) => it.code === "stale-host");
    const blindSpot = isForStaleness && !request.shadow && this.#parts.blindSpot?.();
    if (blindSpot) throw new ApiError("ServiceUnavailable", `Berth cannot tell: ${blindSpot}`);
    return { decision, hosts };
  }

  /** How a decision's pipeline judges its workload on one host today. Nothing is journalled. */
  reconsider({ pipeline, workload }: Decision, host: string): Explanation {
    this.assertReady();
    const request: Request<T> = {
      workload: this.domain.workload.parse(workload),
      offer: { names: [host], weights: [0] },
      mode: "preview",
      accounting: trueAccounting,
      limit: 1,
      sandboxed: false,
    };
    return decide(this.pipelines.ready(pipeline), request, this.#world()).explanation;
  }

  /** What a call would get now, as a decision with no id. Nothing is claimed or journalled. */
  rehearse({ pipeline, request }: Call<T>) {
    this.assertReady();
    const world = this.#world();
    const trial = { ...request, mode: "preview", limit: 1 } as const;
    const answer = decide(this.pipelines.ready(pipeline), trial, world);
    const { workload, mode } = trial;
    const { outcome, hosts, explanation, refusals } = answer;
    const decision: Decision = {
      id: "",
      time: new Date(world.now).toISOString(),
      domain: this.domain.name,
      workloadId: workload.id,
      requestId: workload.requestId,
      intent: workload.intent,
      ...{ pipeline, mode, outcome, host: hosts[0], workload, explanation },
    };
    return { decision, refusals };
  }

  /** Journals a rehearsal that its caller has acted on, by a hold of its own. */
  async record({ decision, refusals }: ReturnType<Scheduler<T>["rehearse"]>): Promise<void> {
    this.assertReady();
    const recorded: Decision = { ...decision, id: timeOrderedId(), mode: "claim" };
    await this.#commit({ decision: recorded, refusals });
    this.emit("decided", recorded, { events: [], wantsHistory: false });
  }

  async release(workloadId: string): Promise<Claim | undefined> {
    this.assertReady();
    const claim = this.ledger.release(workloadId);
    if (claim) await this.#commit();
    return claim;
  }

  /** The world as it is now, with a private ledger to plan on. */
  fork(): Board<T> {
    this.assertReady();
    return { ...this.#world(), ledger: this.ledger.fork() };
  }

  /**
   * Changes the live ledger in one synchronous step, and resolves once that is in the journal.
   * What is amended in one turn goes into one transaction, whatever its domain.
   */
  async amend<Result>(change: (live: Board<T>) => Result): Promise<Result> {
    this.assertReady();
    const result = change(this.#world());
    await this.#commit();
    this.emit("amended");
    return result;
  }

  /** Lets time pass, and journals the holds that have ended by themselves. */
  async tick(): Promise<void> {
    if (!this.#isOpen) return;
    for (const claim of this.ledger.advance(this.#parts.now())) {
      this.#expiredClaims++;
      this.emit("expired", claim);
    }
    this.#survey();
    const { writer } = this.#parts;
    const changes = this.ledger.takeChanges();
    if (changes.size === 0 && !writer.failure) return;
    // The writer reports a failure itself, and the next tick tries again.
    await writer.write(this.domain.name, changes).catch(() => {});
  }

  /** Kept up as time passes, so that no decision and no fork has a whole fleet to catch up on. */
  #survey(): void {
    if (this.domain.learnsSizes) this.ledger.view().scarcity();
  }

  async #commit(entry?: Parameters<JournalWriter["write"]>[2]): Promise<void> {
    const { writer } = this.#parts;
    await writer.write(this.domain.name, this.ledger.takeChanges(), entry).catch((error) => {
      throw new ApiError(
        "ServiceUnavailable",
        `the journal cannot be written: ${messageOf(error)}`,
      );
    });
  }

  #world(): LiveWorld<T> {
    const { domain, knowledge, claimMs } = this.#parts;
    const now = this.#parts.now();
    // A tick can be late, and a reservation counts from the very moment that it names.
    this.ledger.setClock(now);
    return { domain, ledger: this.ledger, knowledge, claimMs, now };
  }
}

/** A scheduler of any domain, for the code that all domains share. */
export type AnyScheduler = EventEmitter<Events> &
  Pick<Scheduler<Terms>, "problem" | "reconsider" | "expiredClaims" | "open" | "close" | "tick"> &
  Readonly<{
    domain: Readonly<{ name: SchedulingDomain }> &
      Partial<
        Record<keyof StepCatalog<Terms>, readonly Pick<Step<string, unknown>, "name" | "summary">[]>
      >;
    ledger: Pick<
      Ledger<unknown>,
      | "hosts"
      | "hostCount"
      | "claims"
      | "view"
      | "watch"
      | "reportOf"
      | "promisesOn"
      | "vacanciesOn"
    >;
    pipelines: Pick<PipelineBook<Terms>, "states" | "set" | "healthOf">;
  }>;
