import { sameJson } from "../../core/json.ts";
import { type Host, isUnchanged } from "../../core/ledger/host.ts";

/** A moment in the history of a fleet. */
export type Mark = Readonly<{ openings: number; changes: number }>;

/** Beyond so many, trying just the hosts that opened up saves little. */
const maxRemembered = 256;

/** False only if the host has just taken on more. A claim that became a workload is no news. */
function mayHaveOpened(before: Host, now: Host): boolean {
  if (before.labels !== now.labels || before.closed !== now.closed) return true;
  if (before.workloads !== now.workloads) {
    for (const [id, size] of before.workloads) if (now.workloads.get(id) !== size) return true;
  }
  return before.promised.some(
    (hold) =>
      !now.promised.includes(hold) && !sameJson(now.workloads.get(hold.workloadId), hold.size),
  );
}

/**
 * Where room may have appeared, and since when. It compares host records rather than listening for
 * causes, so it misses none: a new node, a finished pod, an ended claim, a lifted closure.
 */
export class Openings {
  #hosts: readonly Host[] = [];
  #byName = new Map<string, Host>();
  /** The names of the latest openings. */
  #latest: string[] = [];
  #openings = 0;
  #changes = 0;

  /** Takes in the fleet as it is now. */
  survey(hosts: readonly Host[]): Mark {
    for (let index = 0; index < hosts.length; index++) {
      const host = hosts[index];
      if (host && !isUnchanged(this.#hosts[index], host)) this.#visit(host);
    }
    if (this.#byName.size > hosts.length) {
      this.#byName = new Map(hosts.map((host) => [host.name, host]));
      this.stir();
    }
    this.#hosts = hosts.slice();
    return { openings: this.#openings, changes: this.#changes };
  }

  /** Something changed that is on no host. */
  stir(): void {
    this.#changes++;
  }

  openAll(): void {
    this.#latest = [];
    this.#openings++;
    this.stir();
  }

  /** The hosts that opened up after a mark. Undefined if it could be any. */
  since({ openings }: Mark): string[] | undefined {
    const start = this.#latest.length - (this.#openings - openings);
    return start < 0 ? undefined : [...new Set(this.#latest.slice(start))];
  }

  #visit(host: Host): void {
    const before = this.#byName.get(host.name);
    this.#byName.set(host.name, host);
    if (isUnchanged(before, host)) return;
    this.stir();
    if (before && !mayHaveOpened(before, host)) return;
    this.#openings++;
    if (this.#latest.push(host.name) > maxRemembered) this.#latest.shift();
  }
}
