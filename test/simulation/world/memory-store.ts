import { randomUUID } from "node:crypto";
import { ApiError, notFound } from "../../../src/adapters/store/api-error.ts";
import { created, isFinalized, revised } from "../../../src/adapters/store/revision.ts";
import { type Change, keyOf, refOf, type Store } from "../../../src/adapters/store/store.ts";
import { mergePatch, sameJson } from "../../../src/core/json.ts";
import { timestampOf } from "../../../src/core/resources/fields.ts";

/** A store with no I/O, which outlives the servers that use it. It passes the stores' contract. */
export class MemoryStore implements Store {
  /** Each hears of every write, before the writer does. */
  readonly listeners = new Set<(change: Change) => void>();
  readonly #kinds = new Map<string, Map<string, Change["object"]>>();
  /** A change's version is its place here, counted from 1. */
  readonly #changes: Change[] = [];

  /** By key. */
  all(kind: string) {
    if (!this.#kinds.has(kind)) this.#kinds.set(kind, new Map());
    return this.#kinds.get(kind);
  }

  async get(ref) {
    return this.all(ref.kind.kind).get(keyOf(ref));
  }

  async list({ kind }, { namespace, limit, cursor } = {}) {
    const [resourceVersion, after] = cursor ? JSON.parse(cursor) : [`${this.#changes.length}`, ""];
    const objects = this.all(kind);
    const keys = [...objects.keys()]
      .filter((key) => key > after && (!namespace || key.startsWith(`${namespace}/`)))
      .sort();
    const page = keys.slice(0, limit);
    const next = keys.length > limit ? JSON.stringify([resourceVersion, page.at(-1)]) : undefined;
    return { items: page.map((key) => objects.get(key)), resourceVersion, cursor: next };
  }

  async create({ kind }, object) {
    if (this.all(kind).has(keyOf(object.metadata))) {
      throw new ApiError("AlreadyExists", `${kind} "${object.metadata.name}" already exists`);
    }
    return this.#write("ADDED", created(object, randomUUID(), timestampOf(Date.now())));
  }

  async replace(kind, object, part = "main") {
    const current = this.#current(refOf(kind, object), object.metadata.resourceVersion);
    return this.#revise(current, revised(current, object, part));
  }

  async patch(ref, patch, part = "main") {
    return this.replace(ref.kind, mergePatch(this.#current(ref), patch), part);
  }

  async delete(ref, ifVersion = undefined) {
    const current = this.#current(ref, ifVersion);
    const metadata = { deletionTimestamp: timestampOf(Date.now()), ...current.metadata };
    this.#revise(current, { ...current, metadata });
  }

  /** Returns how to stop. */
  follow({ kind }, afterVersion: string, onChange: (change: Change) => void) {
    const listener = (change: Change) => change.object.kind === kind && onChange(change);
    this.#changes.slice(Number(afterVersion)).forEach(listener);
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async watch(kind, afterVersion, onChange, signal) {
    const stop = this.follow(kind, afterVersion, onChange);
    await new Promise((resolve) => signal.addEventListener("abort", resolve));
    stop();
  }

  async close() {}

  #current(ref, ifVersion = undefined) {
    const current = this.all(ref.kind.kind).get(keyOf(ref));
    if (!current) throw notFound(ref);
    if (ifVersion && ifVersion !== current.metadata.resourceVersion) {
      throw new ApiError("Conflict", `${ref.kind.kind} "${ref.name}" has changed`);
    }
    return current;
  }

  #revise(current, next) {
    if (sameJson(current, next)) return current;
    return this.#write(isFinalized(next) ? "DELETED" : "MODIFIED", next);
  }

  #write(type: Change["type"], unversioned) {
    const object = JSON.parse(JSON.stringify(unversioned));
    object.metadata.resourceVersion = `${this.#changes.length + 1}`;
    const [objects, key] = [this.all(object.kind), keyOf(object.metadata)];
    if (type === "DELETED") objects.delete(key);
    else objects.set(key, object);
    const change = { type, object };
    this.#changes.push(change);
    for (const listener of this.listeners) listener(change);
    return object;
  }
}
