import { amountOf } from "../../core/ledger/amounts.ts";
import type { Host } from "../../core/ledger/host.ts";

type Look = Pick<Host, "free" | "facts" | "state">;

/** For whatever no event tells of, such as a pipeline that was mended. */
export const retryMs = 60_000;
export const retrySoonMs = 5000;

/** Trying again takes at most this share of the server's time. */
const dutyShare = 0.1;
const longestPauseMs = 60_000;

/** The reservations that have found no room, and whether any has appeared since. */
export class WaitingRoom {
  readonly #costsMs = new Map<string, number>();
  readonly #looks = new Map<string, Look>();
  #hasNews = false;
  #calledAt = 0;

  enter(name: string, costMs: number): void {
    this.#costsMs.set(name, costMs);
  }

  leave(name: string): void {
    this.#costsMs.delete(name);
  }

  /** Something other than a host has let go of room. */
  hope(): void {
    this.#hasNews = true;
  }

  notice(name: string, host: Host | undefined): void {
    const before = this.#looks.get(name);
    if (!host) {
      this.#looks.delete(name);
      return;
    }
    const { free, facts, state } = host;
    this.#looks.set(name, { free, facts, state });
    this.#hasNews ||=
      !before ||
      before.facts !== facts ||
      before.state !== state ||
      Object.keys(free).some((it) => amountOf(free, it) > amountOf(before.free, it));
  }

  /** Those that should try again now, the longest waiting first. */
  call(now: number): string[] {
    if (!this.#hasNews) return [];
    const costMs = [...this.#costsMs.values()].reduce((sum, it) => sum + it, 0);
    if (now < this.#calledAt + Math.min(costMs / dutyShare, longestPauseMs)) return [];
    this.#hasNews = false;
    this.#calledAt = now;
    return [...this.#costsMs.keys()];
  }
}
