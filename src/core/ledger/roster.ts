import { compareText } from "../text.ts";
import { type Host, hostRecord } from "./host.ts";

/** Host records in one array, by name, so that a decision walks memory in order. */
export class Roster<Facts> {
  #hosts: Host<Facts>[] = [];
  #indexes = new Map<string, number>();
  /** Those of deleted hosts, which new ones get. */
  #spareOrdinals: number[] = [];
  #sorted = true;
  #edition = Symbol();
  #scattered = 0;

  fork(): Roster<Facts> {
    const { hosts, indexes } = this.inOrder();
    const copy = new Roster<Facts>();
    copy.#hosts = [...hosts];
    copy.#indexes = new Map(indexes);
    copy.#spareOrdinals = [...this.#spareOrdinals];
    // A fork does not live long enough to repay gathering.
    copy.#scattered = Number.NEGATIVE_INFINITY;
    return copy;
  }

  /** Sorts when asked rather than on each change, as hosts arrive in their thousands. */
  inOrder(): Readonly<{
    hosts: readonly Host<Facts>[];
    indexes: ReadonlyMap<string, number>;
    edition: symbol;
  }> {
    if (!this.#sorted) {
      this.#hosts.sort((a, b) => compareText(a.name, b.name));
      for (const [index, host] of this.#hosts.entries()) this.#indexes.set(host.name, index);
      this.#sorted = true;
    }
    if (this.#scattered * 8 > Math.max(this.#hosts.length, 1000)) this.#gather();
    return { hosts: this.#hosts, indexes: this.#indexes, edition: this.#edition };
  }

  put(record: Host<Facts>): void {
    this.#scattered++;
    const index = this.#indexes.get(record.name);
    const before = index === undefined ? undefined : this.#hosts[index];
    const ordinal = before?.ordinal ?? this.#spareOrdinals.pop() ?? this.#hosts.length;
    const host = hostRecord(record, record, record.name, ordinal);
    if (index !== undefined) {
      this.#hosts[index] = host;
      return;
    }
    this.#edition = Symbol();
    const last = this.#hosts.at(-1);
    if (last && last.name > host.name) this.#sorted = false;
    this.#indexes.set(host.name, this.#hosts.push(host) - 1);
  }

  delete(name: string): void {
    const index = this.#indexes.get(name);
    const host = index === undefined ? undefined : this.#hosts[index];
    if (index === undefined || !host) return;
    this.#spareOrdinals.push(host.ordinal);
    this.#edition = Symbol();
    this.#indexes.delete(name);
    const last = this.#hosts.pop();
    if (!last || last.name === name) return;
    this.#hosts[index] = last;
    this.#indexes.set(last.name, index);
    this.#sorted = false;
  }

  /** Records and names lie wherever updates left them. Copies made in one go share few memory pages. */
  #gather(): void {
    const names = structuredClone(this.#hosts.map((host) => host.name));
    this.#indexes = new Map(names.map((name, index) => [name, index]));
    for (const [index, host] of this.#hosts.entries()) {
      this.#hosts[index] = hostRecord(host, host, names[index], host.ordinal);
    }
    this.#scattered = 0;
  }
}
