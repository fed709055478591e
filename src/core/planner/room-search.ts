import { Examiner } from "../engine/examiner.ts";
import { Hearing } from "../engine/hearing.ts";
import { requestFor } from "../engine/request.ts";
import type { HostOf, Terms } from "../engine/step.ts";
import { fitting } from "../ledger/fit.ts";
import { sorted } from "../work.ts";
import { departures } from "./departures.ts";
import { planDrain, withdraw } from "./drain.ts";
import type { Describe } from "./itinerary.ts";
import type { Board, Breathe, Movable, Step } from "./plan.ts";
import { claimOn, judgeWithout, proveRoom, type Room, type Seeker } from "./room.ts";
import { trial, unranked, withPlanRule } from "./trial.ts";

export type SearchOptions<T extends Terms> = Readonly<{
  describe: Describe<T>;
  breathe: Breathe;
  /** About how many decisions on one host it may spend. */
  patience?: number;
}>;

/** What one attempt is held to. */
type Bounds<T extends Terms> = Readonly<{
  maxMoves: number;
  /** A workload that fits nowhere may have room made for it in turn. */
  mayChain: boolean;
  approves?: (room: Room<T>) => boolean;
}>;

/** Patience is counted in decisions on one host. */
const defaultPatience = 50_000;
/** So that a host with very many workloads leaves time for the others. */
const setsPerHost = 1000;
/** In a decision on the whole fleet, this many hosts cost one unit of patience. */
const hostsPerDecision = 100;
const drainPatience = 50;

/** Looks for the fewest workloads whose leaving one host makes room there. It plans on its board. */
export class RoomSearch<T extends Terms> {
  readonly #board: Board<T>;
  readonly #options: SearchOptions<T>;
  readonly #items = new Map<string, Movable<T> | undefined>();
  /** Whether a workload fits anywhere else, as far as that has been asked. */
  readonly #hasTarget = new Map<string, boolean>();
  /** No room could be made for these in turn. */
  readonly #hopeless = new Set<string>();
  #patience = 0;
  #isCut = false;

  constructor(fork: Board<T>, options: SearchOptions<T>) {
    this.#board = fork;
    this.#options = options;
  }

  /** It ran out of patience somewhere. */
  get isCut(): boolean {
    return this.#isCut;
  }

  /** How many of the workloads that it tried to move fit on no other host. */
  get targetless(): number {
    return [...this.#hasTarget.values()].filter((has) => !has).length;
  }

  /** The live hosts that take the seeker, and those that refuse it only for now: the nearest first. */
  async sortHosts({ workload, pipeline }: Seeker<T>) {
    const hearing = new Hearing(pipeline, requestFor<T>(workload), this.#board);
    const examiner = new Examiner(hearing.rules());
    const accepting: string[] = [];
    const misses: Readonly<{ host: HostOf<T>; distance: number }>[] = [];
    for (const host of hearing.fleet.hosts) {
      const pause = this.#options.breathe();
      if (pause) await pause;
      examiner.examine(host);
      if (host.state === "live" && !examiner.rejection) accepting.push(host.name);
      const isOpen = host.state === "live" && host.closed === undefined;
      if (!isOpen || examiner.rejection?.kind !== "not-now") continue;
      misses.push({ host, distance: examiner.distance });
    }
    const sorting = sorted(misses, (a, b) => a.distance - b.distance);
    for (let step = sorting.next(); ; step = sorting.next()) {
      if (step.done) return { accepting, candidates: step.value.map(({ host }) => host) };
      await this.#options.breathe();
    }
  }

  /** Tries plain moves first, and only then moves that need other moves. */
  async find(seeker: Seeker<T>, hosts: readonly HostOf<T>[], maxMoves: number) {
    const start = { ...this.#board, ledger: this.#board.ledger.fork() };
    const approves = (room: Room<T>) => typeof proveRoom(start, seeker, room) !== "string";
    for (const mayChain of [false, true]) {
      this.#patience = this.#options.patience ?? defaultPatience;
      const room = await this.#search(seeker, hosts, { maxMoves, mayChain, approves });
      if (room || this.targetless === 0) return room;
    }
    return undefined;
  }

  /** Leaves the holds of what it finds on the board, and else nothing. */
  async #search(seeker: Seeker<T>, hosts: readonly HostOf<T>[], bounds: Bounds<T>) {
    const { ledger } = this.#board;
    const fitOn = fitting(seeker.workload);
    const mayLeave = (id: string) => id !== seeker.workload.id && this.#mayLeave(id, bounds);
    for (let count = 1; count <= bounds.maxMoves - Number(bounds.mayChain); count++) {
      for (const host of hosts) {
        const report = ledger.reportOf(host.name);
        if (!report) continue;
        let sets = 0;
        for (const leaving of departures({ host, report, fitOn, mayLeave }, count)) {
          await this.#options.breathe();
          this.#patience -= leaving ? 1 : 0.25;
          sets++;
          this.#isCut ||= this.#patience < 0 || sets > setsPerHost;
          if (this.#patience < 0) return undefined;
          if (sets > setsPerHost) break;
          const room = leaving && (await this.#clear(seeker, host.name, leaving, bounds));
          if (room) return room;
        }
      }
    }
    return undefined;
  }

  #mayLeave(id: string, { mayChain }: Bounds<T>): boolean {
    const { moves, claims } = this.#board.ledger;
    if (moves.has(id) || claims.has(id) || (this.#items.has(id) && !this.#items.get(id))) {
      return false;
    }
    return mayChain ? !this.#hopeless.has(id) : this.#hasTarget.get(id) !== false;
  }

  async #clear(seeker: Seeker<T>, host: string, leaving: readonly string[], bounds: Bounds<T>) {
    const seating = judgeWithout(this.#board, seeker, host, leaving);
    if (typeof seating === "string") return undefined;
    const items: Movable<T>[] = [];
    for (const id of leaving) {
      const item = await this.#appraise(id, host);
      if (!item || !this.#mayLeave(id, bounds)) return undefined;
      items.push(item);
    }
    // The claim keeps the room from those that make way, and from any that make way for them.
    this.#board.ledger.claim(claimOn(this.#board, seating));
    const steps = await this.#sendAway(items, bounds);
    const room = steps && { host, steps };
    if (room && (bounds.approves?.(room) ?? true)) return room;
    this.#board.ledger.release(seating.workloadId);
    this.#undo(steps ?? []);
    return undefined;
  }

  /** A step holds a move, or a claim if room was made for it. */
  #undo(steps: readonly Step<T>[]): void {
    for (const { item } of steps) this.#board.ledger.release(item.workload.id);
    withdraw(this.#board, steps);
  }

  async #sendAway(items: readonly Movable<T>[], { maxMoves, mayChain }: Bounds<T>) {
    const { breathe } = this.#options;
    const board = this.#board;
    const options = { lastResort: new Set<string>(), breathe, patience: drainPatience };
    const plan = await planDrain(board, items, options);
    this.#spendOnFleet(items.length * (plan.blockers.length > 0 ? 4 : 1));
    const steps: Step<T>[] = plan.steps;
    let spare = mayChain ? maxMoves - items.length : 0;
    for (const item of items.filter((it) => !plan.steps.some((step) => step.item === it))) {
      const room = spare > 0 ? await this.#chain(item, spare) : undefined;
      if (!room) {
        this.#undo(steps);
        return undefined;
      }
      spare -= room.steps.length;
      steps.push(...room.steps, { item, target: room.host, unchecked: item.unchecked });
    }
    return steps;
  }

  async #chain(item: Movable<T>, maxMoves: number): Promise<Room<T> | undefined> {
    const seeker = { workload: item.workload, pipeline: withPlanRule(this.#board, item) };
    const { candidates } = await this.sortHosts(seeker);
    this.#spendOnFleet(1);
    const room = await this.#search(seeker, candidates, { maxMoves, mayChain: false });
    if (!room && this.#hasTarget.get(item.workload.id) === false) {
      this.#hopeless.add(item.workload.id);
    }
    return room;
  }

  async #appraise(id: string, host: string): Promise<Movable<T> | undefined> {
    if (this.#items.has(id)) return this.#items.get(id);
    const item = await this.#options.describe(id, host);
    this.#items.set(id, item);
    this.#spendOnFleet(1);
    if (item) this.#hasTarget.set(id, trial(this.#board, unranked(item), 1).hosts.length > 0);
    return item;
  }

  #spendOnFleet(decisions: number): void {
    this.#patience -= decisions * (5 + this.#board.ledger.hostCount / hostsPerDecision);
  }
}
