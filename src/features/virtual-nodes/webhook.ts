import { z } from "zod";
import type { Store } from "../../adapters/store/store.ts";
import { isObject, type JsonObject, mergePatch, own, withoutNulls } from "../../core/json.ts";
import { parse } from "../../core/problems.ts";
import {
  namespaceOffloadingKind,
  offloadingName,
} from "../../core/resources/namespace-offloading.ts";
import { podKind } from "../../core/resources/pod.ts";
import { virtualNodeKind } from "../../core/resources/virtual-node.ts";
import type { Route } from "../../runtime/http/route.ts";
import { type Change, defaultsOf, type Mutation, offloadingOf, unchanged } from "./mutations.ts";
import { readOptions } from "./options.ts";

const review = z.object({
  request: z.object({
    uid: z.string(),
    kind: z.object({ kind: z.string() }),
    namespace: z.string(),
    object: z.looseObject({}),
  }),
});
type Request = z.output<typeof review>["request"];

/** Fills a VirtualNode's defaults, and lets the pods of a namespace that has opted in leave. */
export function mutationRoute(store: Store): Route {
  return {
    method: "POST",
    path: "/mutate",
    summary: "Answer an AdmissionReview with a patch",
    allows: "anyone",
    async handle({ body }) {
      const { request } = parse(review, body);
      const response = {
        uid: request.uid,
        ...answer(await mutate(store, request), request.object),
      };
      return { json: { apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", response } };
    },
  };
}

async function mutate(store: Store, { kind, namespace, object }: Request): Promise<Mutation> {
  // An object with a `generateName` has no name yet. What is invalid is for validation to refuse.
  const named = mergePatch(withoutNulls(object), { metadata: { name: "new", namespace } });
  const node = kind.kind === virtualNodeKind.kind && virtualNodeKind.schema.safeParse(named).data;
  if (node && !node.metadata.deletionTimestamp) {
    const options = await readOptions(store, node);
    return options ? { kind: "accept", changes: defaultsOf(node, options) } : unchanged;
  }
  const pod = kind.kind === podKind.kind && podKind.schema.safeParse(named).data;
  if (!pod) return unchanged;
  const found = await store.get({ kind: namespaceOffloadingKind, name: offloadingName, namespace });
  return found
    ? offloadingOf(pod, parse(namespaceOffloadingKind.schema, found).spec ?? {})
    : unchanged;
}

function answer(mutation: Mutation, object: JsonObject) {
  if (mutation.kind === "refuse") {
    return { allowed: false, status: { code: 403, message: mutation.why } };
  }
  const { warning, changes = [] } = mutation;
  const patch = Buffer.from(JSON.stringify(jsonPatchOf(object, changes))).toString("base64");
  return {
    allowed: true,
    ...(warning && { warnings: [warning] }),
    ...(changes.length > 0 && { patchType: "JSONPatch", patch }),
  };
}

/** An `add` needs its parent, so the missing ones come first. */
function jsonPatchOf(object: JsonObject, changes: readonly Change[]) {
  const pointerTo = (path: readonly string[]) =>
    path.map((step) => `/${step.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
  const parents = new Map<string, unknown>();
  for (const [path] of changes) {
    let parent: unknown = object;
    for (const [at, step] of path.slice(0, -1).entries()) {
      parent = isObject(parent) ? own(parent, step) : undefined;
      if (!parent) parents.set(pointerTo(path.slice(0, at + 1)), path[at + 1] === "-" ? [] : {});
    }
  }
  const values = changes.map(([path, value]) => [pointerTo(path), value]);
  return [...parents, ...values].map(([path, value]) => ({ op: "add", path, value }));
}
