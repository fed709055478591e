import type { KindName, Resource } from "../../core/resources/kind.ts";
import { ApiError } from "./api-error.ts";
import type { Store } from "./store.ts";

const readsOf = (store: Store): Pick<Store, "get" | "list" | "watch" | "close"> => ({
  get: (ref) => store.get(ref),
  list: (kind, options) => store.list(kind, options),
  watch: (...call) => store.watch(...call),
  close: () => store.close(),
});

/** Refuses every write, so that no code path can make one. */
export function readOnly(store: Store, why: string): Store {
  const refuse = () => Promise.reject(new ApiError("Forbidden", why));
  return { ...readsOf(store), create: refuse, replace: refuse, patch: refuse, delete: refuse };
}

/** Each write that gives an object resolves only once `settle` has. */
export function settling(
  store: Store,
  settle: (kind: KindName, written: Resource) => Promise<unknown>,
): Store {
  async function settled(kind: KindName, write: Promise<Resource>) {
    await settle(kind, await write);
    return write;
  }
  return {
    ...readsOf(store),
    create: (kind, object) => settled(kind, store.create(kind, object)),
    replace: (kind, object, part) => settled(kind, store.replace(kind, object, part)),
    patch: (ref, patch, part) => settled(ref.kind, store.patch(ref, patch, part)),
    delete: (ref, ifVersion) => store.delete(ref, ifVersion),
  };
}

/** Keeps one kind in another store. */
export function withKindIn(other: Store, kind: KindName, store: Store): Store {
  const of = ({ plural }: KindName) => (plural === kind.plural ? other : store);
  return {
    get: (ref) => of(ref.kind).get(ref),
    list: (kind, options) => of(kind).list(kind, options),
    create: (kind, object) => of(kind).create(kind, object),
    replace: (kind, object, part) => of(kind).replace(kind, object, part),
    patch: (ref, patch, part) => of(ref.kind).patch(ref, patch, part),
    delete: (ref, ifVersion) => of(ref.kind).delete(ref, ifVersion),
    watch: (kind, ...rest) => of(kind).watch(kind, ...rest),
    close: () => other.close().finally(() => store.close()),
  };
}
