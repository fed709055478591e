import type { Kysely } from "kysely";
import { type DecisionSummary, decision, decisionSummary } from "../../core/engine/decision.ts";
import { refusals } from "../../core/engine/explanation.ts";
import { type Hold, hold } from "../../core/ledger/holds.ts";
import type { SchedulingDomain } from "../../core/resources/pipeline.ts";
import {
  type Batch,
  type Entry,
  type Journal,
  type Retention,
  type Search,
  Superseded,
} from "./journal.ts";
import type { Tables } from "./schema.ts";
import { searchSummaries, storable } from "./sql-search.ts";

/** An estimate of what the indexes and the other columns add. */
const rowOverheadBytes = 400;

/**
 * Writes it all in one transaction, unless the epoch is no longer this one, and says which.
 * Every placement waits for it, so each database does it in its own quickest way.
 */
export type Write = (epoch: number, rows: Rows) => Promise<boolean>;

export type Rows = Readonly<{
  decisions: readonly Tables["decisions"][];
  openHolds: readonly Tables["holds"][];
  endedHolds: readonly Pick<Tables["holds"], "domain" | "key">[];
}>;

/** The journal on any SQL database whose tables exist. */
export class SqlJournal implements Journal {
  readonly #db: Kysely<Tables>;
  readonly #write: Write;
  #epoch = -1;
  #position = 0;

  constructor(db: Kysely<Tables>, write: Write) {
    this.#db = db;
    this.#write = write;
  }

  async takeOver(): Promise<void> {
    const epoch = await this.#raiseEpoch();
    this.#position = await this.#lastPosition();
    this.#epoch = epoch;
  }

  async holdsOf(domain: SchedulingDomain): Promise<Hold[]> {
    const rows = await this.#db
      .selectFrom("holds")
      .select("body")
      .where("domain", "=", domain)
      .execute();
    return rows.map(({ body }) => hold.parse(JSON.parse(body)));
  }

  async commit({ entries, holds }: Batch): Promise<void> {
    const isWritten = await this.#write(this.#epoch, {
      decisions: entries.map((entry) => this.#rowOf(entry)),
      openHolds: holds.flatMap(({ domain, key, hold }) =>
        hold ? { domain, key: storable(key), body: JSON.stringify(hold) } : [],
      ),
      endedHolds: holds.flatMap(({ domain, key, hold }) =>
        hold ? [] : { domain, key: storable(key) },
      ),
    });
    if (!isWritten) throw new Superseded("another process has taken over the journal");
  }

  async get(decisionId: string): Promise<Entry | undefined> {
    const row = await this.#db
      .selectFrom("decisions")
      .select(["summary", "detail", "refusals"])
      .where("id", "=", storable(decisionId))
      .executeTakeFirst();
    if (!row) return undefined;
    return {
      decision: decision.parse({ ...JSON.parse(row.summary), ...JSON.parse(row.detail) }),
      refusals: row.refusals === null ? undefined : refusals.parse(JSON.parse(row.refusals)),
    };
  }

  async search(search: Search): Promise<DecisionSummary[]> {
    const summaries = await searchSummaries(this.#db, search);
    return summaries.map((summary) => decisionSummary.parse(JSON.parse(summary)));
  }

  async prune({ before, maxBytes }: Retention): Promise<number> {
    const keepFrom = (await this.#lastPosition()) - maxBytes;
    const oldest = await this.#db
      .selectFrom("decisions")
      .select(["position", "time"])
      .orderBy("position")
      .limit(200)
      .execute();
    const firstKept = oldest.findIndex((row) => row.position > keepFrom && row.time >= before);
    const due = firstKept < 0 ? oldest : oldest.slice(0, firstKept);
    const last = due.at(-1);
    if (last)
      await this.#db.deleteFrom("decisions").where("position", "<=", last.position).execute();
    return due.length;
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }

  /**
   * Raises only the epoch that it has read. The network may deliver the statement after its sender
   * has died, and it must not depose whoever has taken over since.
   */
  async #raiseEpoch(): Promise<number> {
    const { epoch } = await this.#db.selectFrom("writer").select("epoch").executeTakeFirstOrThrow();
    const raised = await this.#db
      .updateTable("writer")
      .set({ epoch: epoch + 1 })
      .where("epoch", "=", epoch)
      .returning("epoch")
      .executeTakeFirst();
    return raised?.epoch ?? this.#raiseEpoch();
  }

  async #lastPosition(): Promise<number> {
    const last = this.#db.selectFrom("decisions").select("position").orderBy("position", "desc");
    return (await last.limit(1).executeTakeFirst())?.position ?? 0;
  }

  #rowOf({ decision, refusals }: Entry): Tables["decisions"] {
    const { workload, claim, released, explanation, ...head } = decision;
    const summary = JSON.stringify(head);
    const detail = JSON.stringify({ workload, claim, released, explanation });
    const refused = refusals ? JSON.stringify(refusals) : null;
    this.#position += rowOverheadBytes + summary.length + detail.length + (refused?.length ?? 0);
    return {
      position: this.#position,
      id: head.id,
      time: Date.parse(head.time),
      workload_id: storable(head.workloadId),
      request_id: storable(head.requestId),
      pipeline: storable(head.pipeline),
      outcome: head.outcome,
      host: head.host === undefined ? null : storable(head.host),
      summary,
      detail,
      refusals: refused,
    };
  }
}
