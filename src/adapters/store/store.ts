import type { JsonObject } from "../../core/json.ts";
import type { KindName, Resource } from "../../core/resources/kind.ts";

export type Ref = Readonly<{ kind: KindName; name: string; namespace?: string | undefined }>;

/** As in Kubernetes, a write changes either the status or everything but the status. */
export type Part = "main" | "status";

export type ListOptions = Readonly<{
  namespace?: string | undefined;
  limit?: number | undefined;
  cursor?: string | undefined;
}>;

export type Page = Readonly<{
  items: readonly Resource[];
  /** A watch from here misses nothing that happened after the first page. */
  resourceVersion: string;
  cursor: string | undefined;
}>;

export type Change = Readonly<{ type: "ADDED" | "MODIFIED" | "DELETED"; object: Resource }>;

/**
 * Resources with Kubernetes' semantics. A write that has resolved is durable. The objects that
 * it hands out may be shared, so nobody changes one.
 */
export interface Store {
  get(ref: Ref): Promise<Resource | undefined>;
  /** In the order of namespace and name. */
  list(kind: KindName, options?: ListOptions): Promise<Page>;
  /** Drops the object's status. */
  create(kind: KindName, object: Resource): Promise<Resource>;
  /** Guarded by the object's `resourceVersion`. A write that changes nothing keeps the version. */
  replace(kind: KindName, object: Resource, part?: Part): Promise<Resource>;
  /** A merge patch, guarded by `metadata.resourceVersion` if it has one. */
  patch(ref: Ref, patch: JsonObject, part?: Part): Promise<Resource>;
  /** An object with finalizers is only marked, and goes when the last of them does. */
  delete(ref: Ref, ifVersion?: string): Promise<void>;
  /**
   * Reports each change after a version, in order, until the signal aborts. It rejects with
   * `Expired` once those changes are no longer known; list again then.
   */
  watch(
    kind: KindName,
    afterVersion: string,
    onChange: (change: Change) => void,
    signal: AbortSignal,
    /** A hint, for a reader that may see no more: changes elsewhere can still be reported. */
    namespace?: string,
  ): Promise<void>;
  close(): Promise<void>;
}

export function refOf(kind: KindName, { metadata }: Resource): Ref {
  return { kind, name: metadata.name, namespace: metadata.namespace };
}

/** Tells an object from all others of its kind: `namespace/name`, or its name if it has none. */
export function keyOf({ name, namespace }: Pick<Ref, "name" | "namespace">): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function refAt(kind: KindName, key: string): Ref {
  const slash = key.indexOf("/");
  return {
    kind,
    name: key.slice(slash + 1),
    namespace: slash < 0 ? undefined : key.slice(0, slash),
  };
}

/** Every page of a list. */
export async function* pagesOf(
  store: Pick<Store, "list">,
  kind: KindName,
  { namespace, limit = 500, cursor: start }: ListOptions = {},
): AsyncGenerator<Page> {
  let cursor = start;
  do {
    const page = await store.list(kind, { namespace, limit, cursor });
    cursor = page.cursor;
    yield page;
  } while (cursor);
}
