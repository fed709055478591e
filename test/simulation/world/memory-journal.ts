import {
  type Batch,
  type Entry,
  type Journal,
  Superseded,
} from "../../../src/adapters/journal/journal.ts";
import { hold as holdSchema } from "../../../src/core/ledger/holds.ts";

const asStored = (value: unknown) => JSON.parse(JSON.stringify(value));

const exactFields = ["workloadId", "requestId", "pipeline", "outcome", "host"];

/** A journal's database with no I/O. Each of its connections passes the journals' contract. */
export class MemoryJournal {
  /** By domain and key, as in `nova/claim/ID`. */
  readonly holds = new Map();
  /** By the decision's id, the oldest first. */
  readonly entries = new Map<string, Entry>();
  /** Each hears of every commit. A changed hold comes with what it was `before`. */
  readonly listeners = new Set<(batch: Batch) => void>();
  epoch = 0;

  connect(): Journal {
    let epoch = -1;
    return {
      takeOver: async () => {
        epoch = ++this.epoch;
      },
      holdsOf: async (domain) =>
        [...this.holds].flatMap(([key, it]) =>
          key.startsWith(`${domain}/`) ? holdSchema.parse(it) : [],
        ),
      commit: async (batch) => {
        if (epoch !== this.epoch) throw new Superseded("another process has the journal");
        this.#commit(batch);
      },
      get: async (id) => (this.entries.has(id) ? asStored(this.entries.get(id)) : undefined),
      search: async (search) => this.#search(search),
      prune: async (retention) => this.#prune(retention),
      close: async () => {},
    };
  }

  #commit({ entries, holds }: Batch): void {
    if (entries.some(({ decision }) => this.entries.has(decision.id))) {
      throw new Error("a decision is journalled twice");
    }
    for (const entry of entries) this.entries.set(entry.decision.id, entry);
    const changes = holds.map(({ domain, key, hold }) => {
      const [place, stored] = [`${domain}/${key}`, hold && asStored(hold)];
      const before = this.holds.get(place);
      if (stored) this.holds.set(place, stored);
      else this.holds.delete(place);
      return { domain, key, hold: stored, before };
    });
    for (const listener of this.listeners) listener({ entries, holds: changes });
  }

  #search({ before, after, text, limit, ...wanted }) {
    const all = [...this.entries.values()].map((it) => it.decision).reverse();
    const placeOf = (wantedId) => all.findIndex(({ id }) => id === wantedId);
    const hasText = ({ id, workloadId, requestId, host }) =>
      [id, workloadId, requestId, host].some((it) =>
        it?.toLowerCase().includes(text.toLowerCase()),
      );
    return all
      .slice(placeOf(before) + 1, placeOf(after) < 0 ? undefined : placeOf(after))
      .filter((it) => exactFields.every((key) => !wanted[key] || it[key] === wanted[key]))
      .filter((it) => !text || hasText(it))
      .slice(0, limit);
  }

  /** A decision counts as a kilobyte. */
  #prune({ before, maxBytes }): number {
    const count = this.entries.size;
    for (const [id, { decision }] of this.entries) {
      const isExcess = (this.entries.size - 1) * 1024 >= maxBytes;
      if (!isExcess && Date.parse(decision.time) >= before) break;
      this.entries.delete(id);
    }
    return count - this.entries.size;
  }
}
