/** Counts the cases that a run met, since a property holds trivially over cases that never occur. */
export class Census {
  readonly #counts = new Map<string, number>();

  note(name: string, happened: unknown = true) {
    if (happened) this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
  }

  /** Those of the named cases that were met fewer times than `least`. */
  rarerThan(least: number, names: string[]) {
    return names
      .map((name) => [name, this.#counts.get(name) ?? 0] as const)
      .filter(([, count]) => count < least);
  }
}
