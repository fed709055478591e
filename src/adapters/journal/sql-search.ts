import { setImmediate as yieldToOthers } from "node:timers/promises";
import { type Kysely, sql } from "kysely";
import type { Search } from "./journal.ts";
import type { Tables } from "./schema.ts";

/** Databases refuse a NUL or half a surrogate pair, and callers choose these names. */
export const storable = (text: string) => JSON.stringify(text).slice(1, -1);

/** How much of the journal one query may read: some hundreds of decisions. */
export const scanBytes = 2 ** 21;

/**
 * The summaries that match, newest first. SQLite answers on the server's own thread, so a search
 * that no index serves reads a stretch at a time, and placements go first in between.
 */
export async function searchSummaries(db: Kysely<Tables>, search: Search): Promise<string[]> {
  const { before, after, limit, signal } = search;
  const positions = db.selectFrom("decisions").select("position").limit(1);
  const first = async (query: typeof positions) => (await query.executeTakeFirst())?.position;
  const positionOf = (id: string) => first(positions.where("id", "=", storable(id)));

  let query = matching(db, search).orderBy("position", "desc");
  const floor = after === undefined ? undefined : await positionOf(after);
  if (floor !== undefined) query = query.where("position", ">", floor);
  const ceiling = before === undefined ? undefined : ((await positionOf(before)) ?? 0);
  if (ceiling !== undefined) query = query.where("position", "<", ceiling);
  if (!needsScan(search)) return (await query.limit(limit).execute()).map((row) => row.summary);

  const bottom = floor ?? (await first(positions.orderBy("position"))) ?? 0;
  let top = ceiling ?? (await first(positions.orderBy("position", "desc"))) ?? -1;
  const found: string[] = [];
  for (; top >= bottom && found.length < limit && !signal?.aborted; top -= scanBytes) {
    const stretch = query.where("position", "<=", top).where("position", ">", top - scanBytes);
    const rows = await stretch.limit(limit - found.length).execute();
    found.push(...rows.map((row) => row.summary));
    await yieldToOthers();
  }
  return found;
}

function needsScan({ workloadId, requestId, pipeline, outcome, host, text }: Search): boolean {
  const isIndexed = (workloadId ?? requestId) !== undefined;
  return !isIndexed && (pipeline ?? outcome ?? host ?? text) !== undefined;
}

function matching(db: Kysely<Tables>, search: Search) {
  let query = db.selectFrom("decisions").select("summary");
  for (const [column, wanted] of [
    ["workload_id", search.workloadId],
    ["request_id", search.requestId],
    ["pipeline", search.pipeline],
    ["outcome", search.outcome],
    ["host", search.host],
  ] as const) {
    if (wanted !== undefined) query = query.where(column, "=", storable(wanted));
  }
  if (search.text === undefined) return query;
  const pattern = `%${storable(search.text).replace(/[!%_]/g, "!$&")}%`;
  const tests = (["id", "workload_id", "request_id", "host"] as const).map(
    (column) => sql<boolean>`lower(${sql.ref(column)}) like lower(${pattern}) escape '!'`,
  );
  return query.where((where) => where.or(tests));
}
