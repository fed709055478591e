import { z } from "zod";
import { ApiError } from "../../adapters/store/api-error.ts";
import type { Store } from "../../adapters/store/store.ts";
import type { KnowledgeBase } from "../../core/knowledge/knowledge-base.ts";
import { parse, quote } from "../../core/problems.ts";
import { datasourceKind } from "../../core/resources/datasource.ts";
import { findCondition } from "../../core/resources/fields.ts";
import { queryCount } from "../../runtime/http/query.ts";
import type { Route } from "../../runtime/http/route.ts";
import type { RowStore } from "../../runtime/row-store.ts";
import {
  type FeaturePage,
  featurePage,
  featuresPath,
  type RowPage,
  rowPage,
  rowsPath,
} from "./rows-format.ts";

const pageQuery = z.strictObject({
  limit: queryCount.pipe(z.number().min(1).max(1000)).default(50),
  offset: queryCount.default(0),
});

export function rowsRoute(store: Store, rows: RowStore): Route {
  return {
    method: "GET",
    path: rowsPath(":name"),
    summary: "The rows of a Datasource's last good sync",
    allows: ["reader"],
    describes: { query: pageQuery, response: rowPage },
    async handle({ params: { name = "" }, query }) {
      const { limit, offset } = parse(pageQuery, query);
      const stored = await store.get({ kind: datasourceKind, name });
      if (!stored) throw new ApiError("NotFound", `there is no Datasource ${quote(name)}`);
      const ready = findCondition(datasourceKind.schema.safeParse(stored).data?.status, "Ready");
      const problem = ready?.status === "False" ? ready.message : undefined;
      const held = rows.of(name);
      if (!held) {
        const why = problem ?? "this server has not synced it";
        throw new ApiError("NotFound", `the Datasource ${quote(name)} has nothing to show: ${why}`);
      }
      const page: RowPage = {
        datasource: name,
        table: held.table,
        syncedAt: new Date(held.syncedAt).toISOString(),
        problem,
        total: held.rows.length,
        offset,
        items: held.rows.slice(offset, offset + limit),
      };
      return { json: page };
    },
  };
}

export function featuresRoute(extracted: KnowledgeBase): Route {
  return {
    method: "GET",
    path: featuresPath(":name"),
    summary: "All the features of a Knowledge, as steps read them",
    allows: ["reader"],
    describes: { query: pageQuery, response: featurePage },
    async handle({ params: { name = "" }, query }) {
      const { limit, offset } = parse(pageQuery, query);
      const entry = extracted.entry(name);
      if (!entry) throw new ApiError("NotFound", `there is no Knowledge ${quote(name)}`);
      const { extractor, known, problem } = entry;
      if (!known) {
        const why = problem ?? "it has not been extracted yet";
        throw new ApiError("NotFound", `the Knowledge ${quote(name)} has nothing to show: ${why}`);
      }
      const page: FeaturePage = {
        knowledge: name,
        extractor,
        dataAsOf: new Date(known.asOf).toISOString(),
        isStale: Date.now() >= known.staleAt,
        problem,
        total: known.features.length,
        offset,
        items: known.features.slice(offset, offset + limit),
      };
      return { json: page };
    },
  };
}
