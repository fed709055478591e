const none: ReadonlySet<never> = new Set();

/** An index from a key to a set of values, which forgets a key with its last value. */
export class MultiMap<V> {
  readonly #sets = new Map<string, Set<V>>();

  get(key: string): ReadonlySet<V> {
    return this.#sets.get(key) ?? none;
  }

  keys(): Iterable<string> {
    return this.#sets.keys();
  }

  add(key: string, value: V): void {
    const values = this.#sets.get(key);
    if (values) values.add(value);
    else this.#sets.set(key, new Set([value]));
  }

  delete(key: string, value: V): void {
    const values = this.#sets.get(key);
    if (values?.delete(value) && values.size === 0) this.#sets.delete(key);
  }
}
