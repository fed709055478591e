import type { Rejection, Unchecked } from "../ledger/verdict.ts";
import type { ReasonCount, Refusals } from "./explanation.ts";
import { type Rule, toFinding } from "./rules.ts";
import type { Terms } from "./step.ts";

type Line<T extends Terms> = {
  rule: Rule<T>;
  example: Rejection | Unchecked;
  resource: string | number | undefined;
  hosts: number;
};

/** A plugin that puts a number in its codes must not make counting quadratic. */
const maxLines = 100;

/** Hosts counted by reason. */
export class Tally<T extends Terms> {
  readonly #lines: Line<T>[] = [];

  add(rule: Rule<T>, verdict: Rejection | Unchecked): void {
    const { kind, code } = verdict;
    const { resource } = verdict.facts;
    const isFull = this.#lines.length >= maxLines;
    for (const line of this.#lines) {
      if (line.rule !== rule || line.example.kind !== kind) continue;
      if (isFull || (line.example.code === code && line.resource === resource)) {
        line.hosts++;
        return;
      }
    }
    this.#lines.push({ rule, example: verdict, resource, hosts: 1 });
  }

  removedBy(rule: Rule<T>): number {
    return this.#lines
      .filter((line) => line.rule === rule && line.example.kind !== "unchecked")
      .reduce((sum, line) => sum + line.hosts, 0);
  }

  /** The commonest first. */
  counts(): ReasonCount[] {
    return this.#lines
      .toSorted((a, b) => b.hosts - a.hosts)
      .map(({ rule, example, resource, hosts }) => {
        const { step, kind, code, text } = toFinding(rule, example);
        return { step, kind, code, resource: resource?.toString(), hosts, example: text };
      });
  }
}

/** Every rejected host by name. Hosts with the very same reason share an entry. */
export class RefusalList<T extends Terms> {
  readonly #entries = new Map<string, Refusals[number]>();

  add(host: string, rule: Rule<T>, rejection: Rejection): void {
    const key = `${rule.label}\n${rejection.code}\n${Object.values(rejection.facts).join("\n")}`;
    const entry = this.#entries.get(key);
    if (entry) entry.hosts.push(host);
    else this.#entries.set(key, { ...toFinding(rule, rejection), hosts: [host] });
  }

  done(): Refusals {
    return [...this.#entries.values()];
  }
}
