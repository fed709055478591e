import { compareText } from "../text.ts";
import { type Host, hostRecord } from "./host.ts";

/** Host records in one array, by name, so that a decision walks memory in order. */
export class Roster<Facts> {
  readonly #hosts: Host<Facts>[] = [];
  readonly #indexes = new Map<string, number>();
  #sorted = true;
  #scattered = 0;

  /** Sorts when asked rather than on each change, as hosts arrive in their thousands. */
  inOrder(): Readonly<{ hosts: readonly Host<Facts>[]; indexes: ReadonlyMap<string, number> }> {
    if (!this.#sorted) {
      this.#hosts.sort((a, b) => compareText(a.name, b.name));
      for (const [index, host] of this.#hosts.entries()) this.#indexes.set(host.name, index);
      this.#sorted = true;
    }
    if (this.#scattered * 8 > this.#hosts.length) this.#gather();
    return { hosts: this.#hosts, indexes: this.#indexes };
  }

  put(host: Host<Facts>): void {
    this.#scattered++;
    const index = this.#indexes.get(host.name);
    if (index !== undefined) {
      this.#hosts[index] = host;
      return;
    }
    const last = this.#hosts.at(-1);
    if (last && last.name > host.name) this.#sorted = false;
    this.#indexes.set(host.name, this.#hosts.push(host) - 1);
  }

  delete(name: string): void {
    const index = this.#indexes.get(name);
    if (index === undefined) return;
    this.#indexes.delete(name);
    const last = this.#hosts.pop();
    if (!last || last.name === name) return;
    this.#hosts[index] = last;
    this.#indexes.set(last.name, index);
    this.#sorted = false;
  }

  /** A record lies wherever its update left it. Copies made in one go share few memory pages. */
  #gather(): void {
    for (const [index, host] of this.#hosts.entries()) this.#hosts[index] = hostRecord(host, host);
    this.#scattered = 0;
  }
}
