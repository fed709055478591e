import { z } from "zod";
import { notFound } from "../../adapters/store/api-error.ts";
import { type Change, pagesOf, type Ref, type Store } from "../../adapters/store/store.ts";
import { parse } from "../../core/problems.ts";
import { collectionPath, type Kind, type Resource } from "../../core/resources/kind.ts";
import { redacted } from "../../core/resources/secret.ts";
import { queryCount, queryFlag } from "../../runtime/http/query.ts";
import type { HttpCall, Reply, Route } from "../../runtime/http/route.ts";
import { assertMayTouch } from "./gate.ts";
import { labelSelector } from "./label-selector.ts";

const listQuery = z.object({
  limit: queryCount.optional(),
  continue: z.string().optional(),
  labelSelector: z.string().max(4096).default(""),
  fieldSelector: z
    .string()
    .regex(/^(metadata\.name==?[^,]*)?$/, "can only be metadata.name=NAME")
    .default(""),
  watch: queryFlag.describe("Stream the changes, one JSON event a line."),
  resourceVersion: z.string().optional().describe("For a watch: only changes after this version."),
  timeoutSeconds: queryCount.pipe(z.number().max(86_400)).optional(),
});
type ListQuery = z.output<typeof listQuery>;

export function refIn(kind: Kind, { params }: HttpCall): Ref {
  return { kind, name: params.name ?? "", namespace: params.namespace };
}

export function readRoutes(store: Store, kind: Kind): Route[] {
  const collection = collectionPath(kind, ":namespace");
  const lists = [...new Set([collection, collectionPath(kind)])].map(
    (path): Route => ({
      method: "GET",
      path,
      summary: `List or watch ${kind.plural}`,
      allows: ["reader"],
      describes: { query: listQuery },
      handle({ query, params }) {
        const wanted = parse(listQuery, query);
        return (wanted.watch ? watch : list)(store, kind, wanted, params.namespace);
      },
    }),
  );
  const gets = ["", "/status"].map(
    (suffix): Route => ({
      method: "GET",
      path: `${collection}/:name${suffix}`,
      summary: `Read a ${kind.kind}`,
      allows: ["reader", "agent"],
      async handle(call) {
        const ref = refIn(kind, call);
        assertMayTouch(call.caller, kind, ref.name);
        const object = await store.get(ref);
        if (!object) throw notFound(ref);
        return { json: redacted(object) };
      },
    }),
  );
  return [...lists, ...gets];
}

function scope(query: ListQuery, namespace: string | undefined) {
  const name = query.fieldSelector.split("=").at(-1);
  return (object: Resource) =>
    (!name || object.metadata.name === name) &&
    (!namespace || object.metadata.namespace === namespace);
}

async function list(store: Store, kind: Kind, query: ListQuery, namespace?: string) {
  const isInScope = scope(query, namespace);
  const hasLabels = labelSelector(query.labelSelector);
  const items: Resource[] = [];
  const metadata: { resourceVersion?: string; continue?: string | undefined } = {};
  const options = { namespace, cursor: query.continue, limit: query.limit || undefined };
  for await (const page of pagesOf(store, kind, options)) {
    for (const object of page.items) {
      if (isInScope(object) && hasLabels(object)) items.push(redacted(object));
    }
    metadata.resourceVersion = page.resourceVersion;
    metadata.continue = page.cursor;
    if (query.limit) break;
  }
  return { json: { apiVersion: kind.apiVersion, kind: `${kind.kind}List`, metadata, items } };
}

/**
 * To a watcher, an object that gains the labels is added and one that loses them is deleted.
 * A resumed watcher may hold any object, so it hears once of each that it should not.
 */
function throughLabels(hasLabels: (object: Resource) => boolean, isResumed: boolean) {
  const shown = new Map<string | undefined, boolean>();
  return ({ type, object }: Change): Change["type"] | undefined => {
    const { uid } = object.metadata;
    const wasShown = type !== "ADDED" && (shown.get(uid) ?? isResumed);
    const isShown = type !== "DELETED" && hasLabels(object);
    if (type === "DELETED") shown.delete(uid);
    else shown.set(uid, isShown);
    if (isShown) return wasShown ? "MODIFIED" : "ADDED";
    return wasShown ? "DELETED" : undefined;
  };
}

function watch(store: Store, kind: Kind, query: ListQuery, namespace?: string): Reply {
  const isInScope = scope(query, namespace);
  const hasLabels = labelSelector(query.labelSelector);
  return {
    timeoutMs: query.timeoutSeconds && query.timeoutSeconds * 1000,
    async stream(send, signal) {
      let version = query.resourceVersion;
      const isResumed = Boolean(version) && version !== "0";
      const typeOf = query.labelSelector
        ? throughLabels(hasLabels, isResumed)
        : (change: Change) => change.type;
      const report = (change: Change) => {
        const type = isInScope(change.object) && typeOf(change);
        if (type) send({ type, object: redacted(change.object) });
      };
      if (!isResumed) {
        for await (const page of pagesOf(store, kind)) {
          version = page.resourceVersion;
          for (const object of page.items) report({ type: "ADDED", object });
        }
      }
      await store.watch(kind, version ?? "", report, signal);
    },
  };
}
