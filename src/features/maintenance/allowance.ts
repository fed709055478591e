import type { Budget, Limit } from "../../core/resources/maintenance-config.ts";
import { countOf } from "../../core/text.ts";
import { describeWindow, isOpen } from "./windows.ts";

export type Limits = Pick<Budget, "maxParallelOperations" | "maxUnavailable" | "windows">;

const hostsIn = (limit: Limit, total: number, round: (share: number) => number) =>
  typeof limit === "number" ? limit : round((Number.parseInt(limit, 10) * total) / 100);

/** Some hosts, and what their limits still allow. */
export class Allowance {
  readonly #limits: Limits;
  readonly #closedWindows: string | undefined;
  #total = 0;
  #working = 0;
  #unavailable = 0;

  constructor(limits: Limits, now: number) {
    const { windows = [] } = limits;
    const isClosed = windows.length > 0 && !windows.some((it) => isOpen(it, now));
    this.#limits = limits;
    this.#closedWindows = isClosed ? windows.map(describeWindow).join(", ") : undefined;
  }

  get isWorking(): boolean {
    return this.#working > 0;
  }

  enrol(isWorking: boolean, isUnavailable: boolean): void {
    this.#total++;
    if (isWorking) this.#working++;
    if (isUnavailable) this.#unavailable++;
  }

  /** A host that is down already makes nothing less available. */
  spend(isDown: boolean): void {
    this.#working++;
    if (!isDown) this.#unavailable++;
  }

  /** It names no host, or each grant would rewrite the status of every request that waits. */
  objection(isDown: boolean): string | undefined {
    if (this.#closedWindows) return `no window is open (${this.#closedWindows})`;
    const { maxParallelOperations = 0, maxUnavailable } = this.#limits;
    const parallel = hostsIn(maxParallelOperations, this.#total, Math.ceil);
    if (parallel > 0 && this.#working >= parallel) {
      const limit = this.#describe(maxParallelOperations, parallel);
      return `maxParallelOperations is ${limit}, with ${countOf(this.#working, "host")} in maintenance`;
    }
    if (isDown || maxUnavailable === undefined) return undefined;
    const unavailable = hostsIn(maxUnavailable, this.#total, Math.floor);
    if (this.#unavailable < unavailable) return undefined;
    const limit = `maxUnavailable is ${this.#describe(maxUnavailable, unavailable)}`;
    return unavailable === 0
      ? `${limit}, so only hosts that are down already are granted`
      : `${limit}, with ${countOf(this.#unavailable, "host")} down, closed or in maintenance`;
  }

  #describe(limit: Limit, hosts: number): string {
    if (typeof limit === "number") return `${limit}`;
    const share = `${limit} of ${countOf(this.#total, "host")}`;
    return hosts === 0 ? `${share}, which rounds down to 0` : `${hosts} (${share})`;
  }
}
