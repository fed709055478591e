import { sameJson } from "../../json.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Machine, MachineClass, MachinePool } from "../../resources/machine.ts";
import { type MachineClasses, type PoolFacts, poolOf } from "./machine.ts";
import { poolReport } from "./pool-report.ts";

/** Keeps the ledger's hosts in step with MachinePools, and the machines that anyone has put there. */
export class PoolBook {
  readonly #ledger: Ledger<PoolFacts>;
  readonly #pools = new Map<string, MachinePool>();
  readonly #classes = new Map<string, MachineClass>();
  readonly #assigned = new Map<string, Machine>();
  /** Also for pools that are not known, or not yet. */
  readonly #byPool = new Map<string, Map<string, Machine>>();

  constructor(ledger: Ledger<PoolFacts>) {
    this.#ledger = ledger;
  }

  get classes(): MachineClasses {
    return this.#classes;
  }

  setPool(name: string, pool: MachinePool | undefined): void {
    if (pool) {
      this.#pools.set(name, pool);
      this.#report(name);
    } else {
      this.#pools.delete(name);
      this.#ledger.deleteHost(name);
    }
  }

  setClass(name: string, machineClass: MachineClass | undefined): void {
    if (machineClass) this.#classes.set(name, machineClass);
    else this.#classes.delete(name);
    for (const pool of this.#byPool.keys()) this.#report(pool);
  }

  /** A machine takes its room for as long as it exists, even while it is off or being deleted. */
  setMachine(id: string, machine: Machine | undefined): void {
    const before = this.#assigned.get(id);
    if (sameJson(before?.spec, machine?.spec)) return;
    const [left, entered] = [before && poolOf(before), machine && poolOf(machine)];
    if (left) {
      this.#assigned.delete(id);
      const others = this.#byPool.get(left);
      if (others?.delete(id) && others.size === 0) this.#byPool.delete(left);
    }
    if (machine && entered) {
      this.#assigned.set(id, machine);
      this.#byPool.set(entered, (this.#byPool.get(entered) ?? new Map()).set(id, machine));
    }
    for (const pool of new Set([left, entered])) if (pool) this.#report(pool);
  }

  #report(name: string): void {
    const pool = this.#pools.get(name);
    if (pool) this.#ledger.putHost(poolReport(pool, this.#byPool.get(name) ?? [], this.#classes));
  }
}
