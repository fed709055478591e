/** Lets a few jobs run at once, and the rest in order of arrival. */
export class Turns {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  async take<T>(job: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    try {
      return await job();
    } finally {
      const [next] = this.#waiting;
      if (next) this.#waiting.delete(next);
      else this.#free++;
      next?.();
    }
  }
}

/** Like `map`, a few items at a time. After a failure it starts no more. */
export async function mapFew<T, R>(
  items: Iterable<T>,
  atOnce: number,
  job: (item: T) => Promise<R>,
): Promise<R[]> {
  const queue = [...items].entries();
  const results: R[] = [];
  const failures: unknown[] = [];
  const work = async () => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      results[index] = await job(item);
    }
  };
  const workers = Array.from({ length: atOnce }, () => work().catch((it) => failures.push(it)));
  await Promise.all(workers);
  if (failures.length > 0) throw failures[0];
  return results;
}
