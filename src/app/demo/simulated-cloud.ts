import type { Manner } from "../../core/domains/vms/moving/appraisal.ts";
import { amountOf } from "../../core/ledger/amounts.ts";
import { MultiMap } from "../../core/multimap.ts";
import { GiB } from "../../core/quantity.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import type { Migration, Refusal, Sighting } from "../../features/moves/cloud.ts";
import type { Simulation } from "../assembly.ts";
import type { Server } from "../server.ts";
import { demoFlavors } from "./fleet.ts";
import type { Guest, SimulatedHost } from "./simulated-host.ts";

/** Slow enough to watch, and quick enough to empty a host within a minute. */
const migrationMs = ({ charge }: Guest) => 1500 + (25 * amountOf(charge, "memory")) / GiB;

/** The demo's hosts, which boot and migrate VMs, and report each change as an agent would. */
export class SimulatedCloud implements Simulation {
  readonly fleet: readonly SimulatedHost[];
  readonly #migrations = new MultiMap<Migration>();
  readonly #underWay = new Map<string, NodeJS.Timeout>();
  #server: Pick<Server, "store" | "vms"> | undefined;

  constructor(fleet: readonly SimulatedHost[]) {
    this.fleet = fleet;
  }

  connect(server: Pick<Server, "store" | "vms">): void {
    this.#server = server;
  }

  stop(): void {
    for (const timer of this.#underWay.values()) clearTimeout(timer);
  }

  async boot(name: string, guest: Guest): Promise<void> {
    const host = this.fleet.find((it) => it.name === name);
    host?.guests.push(guest);
    if (host) await this.#report(host);
  }

  async flavors() {
    return demoFlavors;
  }

  /** A VM that is migrating stays. */
  async remove(vm: string): Promise<void> {
    const host = this.#hostOf(vm);
    if (!host || this.#underWay.has(vm)) return;
    host.evict(vm);
    await this.#report(host);
  }

  async look(vm: string): Promise<Sighting> {
    const host = this.#hostOf(vm)?.name;
    const migrations = [...this.#migrations.get(vm)];
    if (host === undefined) return { guest: undefined, migrations };
    return this.#underWay.has(vm)
      ? { guest: { host, state: "busy", status: "MIGRATING" }, migrations }
      : { guest: { host, state: "running", status: "ACTIVE" }, migrations };
  }

  async movedWithin(ms: number): Promise<ReadonlySet<string>> {
    const isRecent = ({ createdAt }: Migration) => Date.now() - createdAt < ms;
    const vms = [...this.#migrations.keys()];
    return new Set(vms.filter((vm) => [...this.#migrations.get(vm)].some(isRecent)));
  }

  async migrate(vm: string, method: Manner, target: string): Promise<Refusal | undefined> {
    const source = this.#hostOf(vm);
    // The hosts have no scheduler of their own, so they seat the VM where the plan does.
    const seat = this.#server?.vms.ledger.moves.get(vm);
    if (!source || !seat || !this.fleet.some(({ name }) => name === target)) {
      return { cause: `${target} is not one of the simulated hosts`, isPassing: false };
    }
    const id = String(this.#migrations.get(vm).size);
    const row = { id, method, source: source.name, target, createdAt: Date.now() };
    const running: Migration = { ...row, state: "running", status: "running" };
    this.#migrations.add(vm, running);
    const arrive = async () => {
      this.#end(vm, running, { state: "done", status: "completed" });
      source.evict(vm);
      await this.boot(target, seat);
      await this.#report(source);
    };
    // A report fails only if someone has deleted the host's Hypervisor.
    this.#underWay.set(
      vm,
      setTimeout(() => arrive().catch(() => {}), migrationMs(seat)),
    );
    return undefined;
  }

  async confirm(): Promise<Refusal> {
    return { cause: "the simulated hosts need no confirmation", isPassing: false };
  }

  async abort(vm: string, migration: Migration): Promise<void> {
    if (this.#underWay.has(vm)) this.#end(vm, migration, { state: "failed", status: "cancelled" });
  }

  async causeOf(): Promise<undefined> {}

  #end(vm: string, migration: Migration, ending: Pick<Migration, "state" | "status">): void {
    clearTimeout(this.#underWay.get(vm));
    this.#underWay.delete(vm);
    this.#migrations.delete(vm, migration);
    this.#migrations.add(vm, { ...migration, ...ending });
  }

  #hostOf(vm: string): SimulatedHost | undefined {
    return this.fleet.find(({ guests }) => guests.some((it) => it.workloadId === vm));
  }

  async #report({ name, status }: SimulatedHost): Promise<void> {
    await this.#server?.store.patch({ kind: hypervisorKind, name }, { status }, "status");
  }
}
