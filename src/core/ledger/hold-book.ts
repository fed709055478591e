import { MultiMap } from "../multimap.ts";
import {
  type Claim,
  type Closure,
  type Hold,
  type HoldChanges,
  holdKey,
  type Move,
  type Tenancy,
  type WorkloadHold,
} from "./holds.ts";

/** Holds with their indexes, and the changes that the journal has yet to get. */
export class HoldBook {
  #claims = new Map<string, Claim>();
  #moves = new Map<string, Move>();
  #tenancies = new Map<string, Tenancy>();
  #closures = new Map<string, Closure>();
  #byHost = new MultiMap<WorkloadHold>();
  #byGroup = new MultiMap<WorkloadHold>();
  #changes = new Map<string, Hold | undefined>();

  fork(): HoldBook {
    const copy = new HoldBook();
    copy.#claims = new Map(this.#claims);
    copy.#moves = new Map(this.#moves);
    copy.#tenancies = new Map(this.#tenancies);
    copy.#closures = new Map(this.#closures);
    copy.#byHost = this.#byHost.fork();
    copy.#byGroup = this.#byGroup.fork();
    return copy;
  }

  get claims(): ReadonlyMap<string, Claim> {
    return this.#claims;
  }

  get moves(): ReadonlyMap<string, Move> {
    return this.#moves;
  }

  get tenancies(): ReadonlyMap<string, Tenancy> {
    return this.#tenancies;
  }

  /** By host. */
  get closures(): ReadonlyMap<string, Closure> {
    return this.#closures;
  }

  get all(): Hold[] {
    const tables = [this.#claims, this.#moves, this.#tenancies, this.#closures];
    return tables.flatMap((table): Hold[] => [...table.values()]);
  }

  on(host: string): WorkloadHold[] {
    return [...this.#byHost.get(host)];
  }

  inGroup(groupId: string): WorkloadHold[] {
    return [...this.#byGroup.get(groupId)];
  }

  /** The claim first. */
  of(id: string): WorkloadHold[] {
    return [this.#claims.get(id), this.#tenancies.get(id), this.#moves.get(id)].filter(
      (it) => !!it,
    );
  }

  /** Returns the hold of the same key that it replaces. */
  put(hold: Hold): Hold | undefined {
    const [table, id] = this.#entryOf(hold);
    const replaced = table.get(id);
    if (replaced) this.delete(replaced);
    table.set(id, hold);
    this.#index("add", hold);
    this.#changes.set(holdKey(hold), hold);
    return replaced;
  }

  delete(hold: Hold): void {
    const [table, id] = this.#entryOf(hold);
    table.delete(id);
    this.#index("delete", hold);
    this.#changes.set(holdKey(hold), undefined);
  }

  takeChanges(): HoldChanges {
    const changes = this.#changes;
    this.#changes = new Map();
    return changes;
  }

  #index(change: "add" | "delete", hold: Hold): void {
    if (hold.kind === "closure") return;
    this.#byHost[change](hold.host, hold);
    if (hold.groupId) this.#byGroup[change](hold.groupId, hold);
  }

  #entryOf(hold: Hold): readonly [Map<string, Hold>, string] {
    if (hold.kind === "closure") return [this.#closures, hold.host];
    if (hold.kind === "claim") return [this.#claims, hold.workloadId];
    return [hold.kind === "move" ? this.#moves : this.#tenancies, hold.workloadId];
  }
}
