import { randomUUID } from "node:crypto";
import type { Ledger } from "../../core/ledger/ledger.ts";

type Watched = Pick<Ledger<unknown>, "watch" | "hostCount">;

/** Names of hosts that are gone are kept up to this number, and then all are forgotten. */
const maxDeparted = 10_000;

/** When each host last changed. It costs the ledger nothing until somebody asks. */
export class ChangeLog {
  readonly #ledger: Watched;
  readonly #changedAt = new Map<string, number>();
  #unread: Set<string> | undefined;
  #epoch = randomUUID();
  #revision = 0;

  constructor(ledger: Watched) {
    this.#ledger = ledger;
  }

  /** The present version, and the hosts that changed after an earlier one, if that is known. */
  since(version = ""): Readonly<{ version: string; changed: string[] | undefined }> {
    this.#catchUp();
    const now = `${this.#epoch}.${this.#revision}`;
    const [, epoch, digits] = /^(.+)\.(\d+)$/.exec(version) ?? [];
    const seen = Number(digits);
    if (epoch !== this.#epoch || seen > this.#revision) return { version: now, changed: undefined };
    const changed: string[] = [];
    if (seen < this.#revision) {
      for (const [name, revision] of this.#changedAt) if (revision > seen) changed.push(name);
    }
    return { version: now, changed };
  }

  #catchUp(): void {
    this.#unread ??= this.#ledger.watch();
    if (this.#unread.size === 0) return;
    this.#revision++;
    for (const name of this.#unread) this.#changedAt.set(name, this.#revision);
    this.#unread.clear();
    if (this.#changedAt.size <= this.#ledger.hostCount + maxDeparted) return;
    this.#changedAt.clear();
    this.#epoch = randomUUID();
  }
}
