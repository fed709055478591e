import type { Ledger } from "../../core/ledger/ledger.ts";
import { quote } from "../../core/problems.ts";
import { type Hypervisor, hostNameOf } from "../../core/resources/hypervisor.ts";
import type { Node } from "../../core/resources/node.ts";
import type { Member } from "./queue.ts";

type HypervisorNote = Readonly<{
  object: string;
  /** Its name in the ledger and in Nova. */
  host: string;
}>;

/** What a request names: a Node, a Hypervisor, or both. */
export type Machine = Member &
  Readonly<{ node: Node | undefined; hypervisor: HypervisorNote | undefined }>;

/** Hears that something about the machine of these names has changed. */
export type Notice = (names: readonly string[]) => void;

/** The Hypervisors by either of their names. */
export class HypervisorIndex {
  readonly ledger: Ledger<unknown>;
  readonly #byObject = new Map<string, HypervisorNote>();
  readonly #byHost = new Map<string, HypervisorNote>();
  readonly #onChange: Notice;

  constructor(ledger: Ledger<unknown>, onChange: Notice) {
    this.ledger = ledger;
    this.#onChange = onChange;
  }

  get all(): Iterable<HypervisorNote> {
    return this.#byObject.values();
  }

  find(name: string): HypervisorNote | undefined {
    return this.#byObject.get(name) ?? this.#byHost.get(name);
  }

  notice(object: string, hypervisor: Hypervisor | undefined): void {
    const before = this.#byObject.get(object);
    if (before && this.#byHost.get(before.host) === before) this.#byHost.delete(before.host);
    const host = hypervisor ? hostNameOf(hypervisor) : object;
    if (hypervisor) {
      const note = { object, host };
      this.#byObject.set(object, note);
      this.#byHost.set(host, note);
    } else this.#byObject.delete(object);
    this.#onChange([object, host]);
  }
}

export class Machines {
  readonly #hypervisors: HypervisorIndex;
  readonly #nodes: ReadonlyMap<string, Node>;

  constructor(hypervisors: HypervisorIndex, nodes: ReadonlyMap<string, Node>) {
    this.#hypervisors = hypervisors;
    this.#nodes = nodes;
  }

  find(name: string): Machine | undefined {
    const hypervisor = this.#hypervisors.find(name);
    const names = hypervisor ? [hypervisor.object, hypervisor.host] : [name];
    const [node] = names.flatMap((it) => this.#nodes.get(it) ?? []);
    if (!node && !hypervisor) return undefined;
    const { ledger } = this.#hypervisors;
    const report = hypervisor && ledger.reportOf(hypervisor.host);
    const isHostDown = report && (report.closed !== undefined || ledger.isStale(report.name));
    return {
      name: hypervisor?.object ?? name,
      labels: new Map([...Object.entries(node?.metadata.labels ?? {}), ...(report?.labels ?? [])]),
      isDown: Boolean(isHostDown || node?.spec?.unschedulable || (node && isNotReady(node))),
      node,
      hypervisor,
    };
  }

  *all(): Generator<Machine> {
    const hypervisors = [...this.#hypervisors.all].map(({ object }) => object);
    const others = [...this.#nodes.keys()].filter((name) => !this.#hypervisors.find(name));
    for (const name of [...hypervisors, ...others]) {
      const machine = this.find(name);
      if (machine) yield machine;
    }
  }
}

/** A Node that says nothing counts as ready. */
export function isNotReady({ status }: Node): boolean {
  return status?.conditions?.some((it) => it.type === "Ready" && it.status !== "True") ?? false;
}

export const noSuchMachine = (name: string) => `there is no Node or Hypervisor ${quote(name)}`;
