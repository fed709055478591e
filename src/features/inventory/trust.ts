import type { Ledger } from "../../core/ledger/ledger.ts";

/** Keeps a host stale in the ledger unless a recent sync has vouched for it. */
export class Trust {
  readonly #ledger: Pick<Ledger<unknown>, "setSilent">;
  readonly #staleMs: number;
  readonly #vouchedAt = new Map<string, number>();
  readonly #doubted = new Set<string>();

  constructor(ledger: Pick<Ledger<unknown>, "setSilent">, staleMs: number) {
    this.#ledger = ledger;
    this.#staleMs = staleMs;
  }

  get doubtedCount(): number {
    return this.#doubted.size;
  }

  /** `readAt` is when the sync began: nothing that it read is older. */
  vouch(hosts: Iterable<string>, readAt: number): void {
    for (const host of hosts) this.#vouchedAt.set(host, readAt);
  }

  forget(): void {
    this.#vouchedAt.clear();
  }

  /** `hosts` are all those whose data comes from the inventory. */
  review(hosts: ReadonlySet<string>, now: number): void {
    for (const host of this.#doubted) if (!hosts.has(host)) this.#mark(host, false);
    for (const host of hosts) this.judge(host, now);
  }

  judge(host: string, now: number): void {
    const vouchedAt = this.#vouchedAt.get(host);
    this.#mark(host, vouchedAt === undefined || now - vouchedAt > this.#staleMs);
  }

  #mark(host: string, isDoubted: boolean): void {
    if (this.#doubted.has(host) === isDoubted) return;
    this.#doubted[isDoubted ? "add" : "delete"](host);
    this.#ledger.setSilent(host, isDoubted, "inventory");
  }
}
