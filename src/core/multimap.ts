const none: ReadonlySet<never> = new Set();

/** An index from a key to a set of values, which forgets a key with its last value. */
export class MultiMap<V> {
  #sets = new Map<string, Set<V>>();
  /** Once there is a fork, the sets that it cannot see. Any other is copied before a change. */
  #unshared: WeakSet<Set<V>> | undefined;

  fork(): MultiMap<V> {
    const copy = new MultiMap<V>();
    copy.#sets = new Map(this.#sets);
    copy.#unshared = new WeakSet();
    this.#unshared = new WeakSet();
    return copy;
  }

  get(key: string): ReadonlySet<V> {
    return this.#sets.get(key) ?? none;
  }

  keys(): Iterable<string> {
    return this.#sets.keys();
  }

  add(key: string, value: V): void {
    this.#own(key).add(value);
  }

  delete(key: string, value: V): void {
    if (!this.get(key).has(value)) return;
    const values = this.#own(key);
    values.delete(value);
    if (values.size === 0) this.#sets.delete(key);
  }

  #own(key: string): Set<V> {
    const values = this.#sets.get(key);
    if (values && (this.#unshared?.has(values) ?? true)) return values;
    const copy = new Set(values);
    this.#sets.set(key, copy);
    this.#unshared?.add(copy);
    return copy;
  }
}
