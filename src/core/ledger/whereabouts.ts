import { compareText } from "../text.ts";

type Shard = Map<string, readonly string[]>;

const shardCount = 256;
const nowhere: readonly string[] = [];

/**
 * The hosts that report each workload. A large fleet has too many to copy for a fork, so they
 * lie in shards that both sides share until one of them writes.
 */
export class Whereabouts {
  #shards = new Array<Shard | undefined>(shardCount).fill(undefined);
  readonly #unshared = new Set<Shard>();

  fork(): Whereabouts {
    const copy = new Whereabouts();
    copy.#shards = [...this.#shards];
    this.#unshared.clear();
    return copy;
  }

  /** In the order of their names. */
  of(workloadId: string): readonly string[] {
    return this.#shards[shardOf(workloadId)]?.get(workloadId) ?? nowhere;
  }

  /** Takes in a host's new list of workloads. Returns those that are now on no host. */
  update(
    host: string,
    before: ReadonlyMap<string, unknown> | undefined,
    after: ReadonlyMap<string, unknown> | undefined,
  ): string[] {
    // Shared by all that run only here, which is nearly all.
    const onlyHere = [host];
    for (const id of after?.keys() ?? []) {
      if (before?.has(id)) continue;
      const others = this.of(id);
      this.#own(id).set(id, others.length > 0 ? [...others, host].sort(compareText) : onlyHere);
    }
    const lost: string[] = [];
    for (const id of before?.keys() ?? []) {
      if (after?.has(id)) continue;
      const others = this.of(id).filter((name) => name !== host);
      if (others.length > 0) this.#own(id).set(id, others);
      else if (this.#own(id).delete(id)) lost.push(id);
    }
    return lost;
  }

  #own(workloadId: string): Shard {
    const index = shardOf(workloadId);
    const shard = this.#shards[index];
    if (shard && this.#unshared.has(shard)) return shard;
    const copy = new Map(shard);
    this.#shards[index] = copy;
    this.#unshared.add(copy);
    return copy;
  }
}

/** Random and counted ids alike differ in their last characters. */
function shardOf(id: string): number {
  let hash = 0;
  for (let at = Math.max(id.length - 4, 0); at < id.length; at++)
    hash = hash * 31 + id.charCodeAt(at);
  return hash % shardCount;
}
