import { retryingConflicts } from "../../adapters/store/api-error.ts";
import { refOf, type Store } from "../../adapters/store/store.ts";
import {
  isObject,
  mergePatch,
  parseOrUndefined,
  replacementPatch,
  sameJson,
} from "../../core/json.ts";
import { type Problem, problemAt } from "../../core/problems.ts";
import type { Admitted } from "../../core/resources/admission.ts";
import { type Resource, resource, statusOwnerAnnotation } from "../../core/resources/kind.ts";
import { secretKind } from "../../core/resources/secret.ts";
import type { Applied } from "./apply-format.ts";

/** kubectl's own, so that the two can take turns on one object. */
const lastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration";

/** An object's fields as a manifest gives them: nothing that a server sets. */
function manifestOf({ status: _, ...object }: Resource): Resource {
  const { name, namespace, labels, finalizers, ownerReferences } = object.metadata;
  const { [lastAppliedAnnotation]: _last, ...others } = object.metadata.annotations ?? {};
  const annotations = Object.keys(others).length > 0 ? others : undefined;
  const metadata = { name, namespace, labels, annotations, finalizers, ownerReferences };
  return resource.parse(JSON.parse(JSON.stringify({ ...object, metadata })));
}

function lastApplied({ metadata }: Resource): unknown {
  return parseOrUndefined(metadata.annotations?.[lastAppliedAnnotation] ?? "") ?? {};
}

/** Sets what the manifest has, drops what only the last one had, and keeps what others added. */
export function merged(current: Resource | undefined, { kind, object }: Admitted): Resource {
  const manifest = manifestOf(object);
  // A copy of a Secret in an annotation would be a second place to leak from.
  const isSecret = kind === secretKind;
  const note = { [lastAppliedAnnotation]: isSecret ? null : JSON.stringify(manifest) };
  // What `get` prints of a Secret has no data, and applying that must not erase it.
  const before =
    current && (isSecret ? manifest.data && { data: current.data } : lastApplied(current));
  // A map that the manifest no longer has may still hold the keys of others.
  const metadata = { labels: {}, annotations: {}, ...manifest.metadata };
  const changed = mergePatch(
    current,
    replacementPatch(before, { spec: {}, ...manifest, metadata }),
  );
  const result = resource.parse(mergePatch(changed, { metadata: { annotations: note } }));
  for (const map of ["labels", "annotations"] as const) {
    if (sameJson(result.metadata[map], {})) delete result.metadata[map];
  }
  if (!manifest.spec && sameJson(result.spec, {})) delete result.spec;
  return result;
}

/** A peer's CRD lacks the fields that Berth adds, and the API server drops them without an error. */
function droppedFields({ spec: sent }: Resource, { spec: kept }: Resource): Problem[] {
  const message =
    "was dropped, as the installed CRD lacks it; install the one that berth crds prints";
  return Object.keys(isObject(sent) ? sent : {})
    .filter((field) => !(isObject(kept) && field in kept))
    .map((field) => problemAt(["spec", field], message));
}

export type Outcome = Readonly<{ applied: Applied; warnings: readonly Problem[] }>;

/** Makes the store agree with one manifest, its status included unless that has an owner. */
export function apply(store: Store, admitted: Admitted, dryRun: boolean): Promise<Outcome> {
  const { kind, object } = admitted;
  const ref = refOf(kind, object);
  // A controller may write to a new object before its status is in, and then this starts again.
  let isNew = false;
  return retryingConflicts(async () => {
    const current = await store.get(ref);
    isNew ||= !current;
    const wanted = merged(current, admitted);
    const owner = kind.statusOwner ?? current?.metadata.annotations?.[statusOwnerAnnotation];
    const statusOwner = isObject(object.status) ? owner : undefined;
    const changesStatus =
      isObject(object.status) && !statusOwner && !sameJson(object.status, current?.status);
    const changesRest = !sameJson(wanted, current);
    let stored = wanted;
    if (!dryRun) {
      stored = current ?? (await store.create(kind, wanted));
      if (current && changesRest) stored = await store.replace(kind, wanted);
      if (changesStatus) await store.replace(kind, { ...stored, status: object.status }, "status");
    }
    const action = changesRest || changesStatus ? "configured" : "unchanged";
    const { name, namespace } = ref;
    return {
      applied: {
        kind: kind.kind,
        name,
        namespace,
        action: isNew ? "created" : action,
        statusOwner,
      },
      warnings: droppedFields(wanted, stored),
    };
  });
}
