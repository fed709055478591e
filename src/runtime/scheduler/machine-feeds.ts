import type { Store } from "../../adapters/store/store.ts";
import {
  type MachineClasses,
  type PoolFacts,
  poolOf,
} from "../../core/domains/machines/machine.ts";
import { PoolBook } from "../../core/domains/machines/pool-book.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import type { Kind } from "../../core/resources/kind.ts";
import {
  type Machine,
  machineClassKind,
  machineKind,
  machinePoolKind,
} from "../../core/resources/machine.ts";
import type { Log } from "../log.ts";
import { type Consumer, type Feed, Mirror } from "../mirror.ts";
import { OwnFeeds } from "./own-feeds.ts";

type Parts = Readonly<{
  store: Store;
  ledger: Ledger<PoolFacts>;
  /** The values of `spec.scheduler` that mean Berth. A machine without one has the empty name. */
  names: readonly string[];
  log: Log;
}>;

/** Each comes once the ledger has the change. */
type Events = { machine: [id: string]; pool: [] };

/** What the machine scheduler follows. A cluster without IronCore just has none of it. */
export class MachineFeeds extends OwnFeeds<Events> {
  readonly all: readonly Feed[];
  readonly classes: MachineClasses;
  readonly #pending = new Map<string, Machine>();

  constructor({ store, ledger, names, log }: Parts) {
    super("the machines and their pools");
    const book = new PoolBook(ledger);
    const isPending = (machine: Machine) =>
      !poolOf(machine) &&
      !machine.metadata.deletionTimestamp &&
      names.includes(machine.spec?.scheduler ?? "");
    const follow = <T>(kind: Kind<T>, consume: Consumer<T>) =>
      new Mirror(store, kind, consume, log, { optional: true });
    this.classes = book.classes;
    this.all = [
      follow(machineKind, (id, machine) => {
        book.setMachine(id, machine);
        if (machine && isPending(machine)) this.#pending.set(id, machine);
        else this.#pending.delete(id);
        this.emit("machine", id);
      }),
      follow(machinePoolKind, (name, pool) => {
        book.setPool(name, pool);
        this.emit("pool");
      }),
      follow(machineClassKind, (name, machineClass) => {
        book.setClass(name, machineClass);
        // A machine's size is its class's.
        for (const id of this.#pending.keys()) this.emit("machine", id);
      }),
    ];
  }

  /** The machines that wait for Berth, by `namespace/name`. */
  get pending(): ReadonlyMap<string, Machine> {
    return this.#pending;
  }
}
