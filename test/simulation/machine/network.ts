import type { Dice } from "../../support/dice.ts";
import type { Actor, Clock } from "./clock.ts";
import type { Trace } from "./trace.ts";

export const links = ["store", "journal", "cloud", "berth"] as const;
export type Link = (typeof links)[number];

/** The share of calls that meets each fault. */
export type Weather = Readonly<
  Record<"failed" | "unknown" | "slow" | "crash" | "migrationFails", number>
>;

export type Call<T> = Readonly<{
  link: Link;
  isWrite?: boolean;
  callee?: Actor;
  work(): T | Promise<T>;
  /** What the caller gets in place of an answer. */
  failure(): Error;
}>;

const fair: Weather = { failed: 0, unknown: 0, slow: 0, crash: 0, migrationFails: 0 };

/** Carries each call from one actor to another and back, and is where calls go wrong. */
export class Network {
  weather = fair;
  readonly outages = new Set<Link>();
  /** Kills the actor, if it is one of Berth's. */
  crash = (_actor: Actor, _when: string) => {};
  readonly #clock: Clock;
  readonly #dice: Dice;
  readonly #trace: Trace;

  constructor({ clock, dice, trace }: { clock: Clock; dice: Dice; trace: Trace }) {
    this.#clock = clock;
    this.#dice = dice;
    this.#trace = trace;
  }

  clearUp(): void {
    this.weather = fair;
    this.outages.clear();
  }

  meets(fault: keyof Weather): boolean {
    return this.weather[fault] > 0 && this.#dice.chance(this.weather[fault]);
  }

  /** Of one way. A slow answer is a stale read. */
  delayMs(what: string): number {
    if (!this.meets("slow")) return this.#dice.between(1, 15);
    const ms = this.#dice.between(200, 4000);
    this.#trace.note(`slow ${what}`, `${ms} ms`);
    return ms;
  }

  call<T>({ link, isWrite, callee, work, failure }: Call<T>): Promise<T> {
    const clock = this.#clock;
    const caller = clock.actor;
    return new Promise((resolve, reject) => {
      const back = (settle) => (outcome) =>
        clock.after(this.delayMs(`answer from ${link}`), () => settle(outcome), caller);
      const fail = (event: string) => {
        this.#trace.note(event);
        back(reject)(failure());
      };
      const done = (result: T) => {
        if (isWrite && this.meets("crash")) this.crash(caller, `after a write to ${link}`);
        if (isWrite && this.meets("unknown")) fail(`call to ${link} of unknown outcome`);
        else back(resolve)(result);
      };
      if (isWrite && this.meets("crash")) this.crash(caller, `during a write to ${link}`);
      const arrive = async () => {
        if (this.outages.has(link) || this.meets("failed")) return fail(`failed call to ${link}`);
        try {
          done(await work());
        } catch (error) {
          back(reject)(error);
        }
      };
      // To its caller a read that is slow to arrive is no more than a slow answer.
      if (!isWrite) return void arrive();
      clock.after(this.delayMs(`call to ${link}`), arrive, callee ?? clock.world);
    });
  }
}
