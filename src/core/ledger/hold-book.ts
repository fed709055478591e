import { MultiMap } from "../multimap.ts";
import { type Claim, type Hold, type HoldChanges, holdKey, type Tenancy } from "./holds.ts";

/** Claims and tenancies with their indexes, and the changes that the journal has yet to get. */
export class HoldBook {
  readonly #claims = new Map<string, Claim>();
  readonly #tenancies = new Map<string, Tenancy>();
  readonly #byHost = new MultiMap<Hold>();
  readonly #byGroup = new MultiMap<Hold>();
  #changes = new Map<string, Hold | undefined>();

  get claims(): ReadonlyMap<string, Claim> {
    return this.#claims;
  }

  get tenancies(): ReadonlyMap<string, Tenancy> {
    return this.#tenancies;
  }

  on(host: string): Hold[] {
    return [...this.#byHost.get(host)];
  }

  inGroup(groupId: string): Hold[] {
    return [...this.#byGroup.get(groupId)];
  }

  /** The claim first. */
  of(workloadId: string): Hold[] {
    return [this.#claims.get(workloadId), this.#tenancies.get(workloadId)].filter((it) => !!it);
  }

  /** Returns the hold of the same kind and workload that it replaces. */
  put(hold: Hold): Hold | undefined {
    const replaced = this.#table(hold).get(hold.workloadId);
    if (replaced) this.delete(replaced);
    if (hold.kind === "claim") this.#claims.set(hold.workloadId, hold);
    else this.#tenancies.set(hold.workloadId, hold);
    this.#byHost.add(hold.host, hold);
    if (hold.groupId) this.#byGroup.add(hold.groupId, hold);
    this.#changes.set(holdKey(hold), hold);
    return replaced;
  }

  delete(hold: Hold): void {
    this.#table(hold).delete(hold.workloadId);
    this.#byHost.delete(hold.host, hold);
    if (hold.groupId) this.#byGroup.delete(hold.groupId, hold);
    this.#changes.set(holdKey(hold), undefined);
  }

  takeChanges(): HoldChanges {
    const changes = this.#changes;
    this.#changes = new Map();
    return changes;
  }

  #table({ kind }: Hold): Map<string, Hold> {
    return kind === "claim" ? this.#claims : this.#tenancies;
  }
}
