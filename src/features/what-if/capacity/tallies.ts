import type { Vm, VmTerms } from "../../../core/domains/vms/vm.ts";
import { toFinding } from "../../../core/engine/rules.ts";
import { type Amounts, amountOf, dedicatedCpu } from "../../../core/ledger/amounts.ts";
import type { Rejection } from "../../../core/ledger/verdict.ts";
import { type Headroom, Pool } from "../../../core/planner/capacity.ts";
import type { Filled, Ruling } from "../../../core/planner/fill-host.ts";
import type { Limit, Tally } from "./formats.ts";

type Cause = Omit<Limit, "hosts" | "example"> & Readonly<{ isLasting: boolean; tell(): string }>;

const isForRoom = (code: string) => code === "no-room" || code === "no-room-on-cell";

const zoneReserved: Cause = {
  code: "zone-reserved",
  isLasting: false,
  tell: () => "is in a zone whose remaining room is reserved for other projects",
};

/** The hosts of one row, or of the whole answer, added up. */
export class Counter {
  readonly #headroom: Headroom<VmTerms>;
  readonly #pool: Pool<VmTerms>;
  readonly #groupCause: Cause;
  readonly #limits = new Map<string, Limit & Readonly<{ isLasting: boolean }>>();
  readonly #free: Record<string, number>;
  readonly #stranded: Record<string, number>;
  #hosts = 0;
  #hostsWithRoom = 0;

  constructor(headroom: Headroom<VmTerms>, { resources, group }: Vm) {
    this.#headroom = headroom;
    this.#pool = new Pool(headroom);
    this.#groupCause = groupCauseOf(group?.policy);
    this.#free = Object.fromEntries(Object.keys(resources).map((resource) => [resource, 0]));
    this.#stranded = { ...this.#free };
  }

  get isCautious(): boolean {
    return this.#pool.isCautious;
  }

  add(filled: Filled<VmTerms>): void {
    const { host, copies, left, stop, charge } = filled;
    const counted = this.#pool.add(filled);
    const cause = counted < copies ? zoneReserved : stop ? causeOf(stop) : this.#groupCause;
    this.#hosts++;
    if (counted > 0) this.#hostsWithRoom++;
    this.#note(cause, host.name);
    const isUsable = copies > 0 || (!cause.isLasting && host.closed === undefined);
    if (!isUsable) return;
    const isPinned = dedicatedCpu in host.capacity && amountOf(charge, dedicatedCpu) > 0;
    addTo(this.#free, host.free, isPinned);
    if (isForRoom(cause.code)) addTo(this.#stranded, left, isPinned);
  }

  get tally(): Tally {
    const { ceiling } = this.#headroom;
    const limits: Limit[] = [...this.#limits.values()]
      .sort((a, b) => Number(a.isLasting) - Number(b.isLasting) || b.hosts - a.hosts)
      .map(({ isLasting: _, ...limit }) => limit);
    if (ceiling && this.#pool.isAtCeiling) {
      const { code, text } = toFinding(...ceiling.stop);
      limits.unshift({ code, hosts: this.#hostsWithRoom, example: `every host ${text}` });
    }
    return {
      ...{ fits: this.#pool.copies, hosts: this.#hosts, hostsWithRoom: this.#hostsWithRoom },
      ...{ free: this.#free, stranded: this.#stranded, limits },
    };
  }

  #note({ code, resource, isLasting, tell }: Cause, host: string): void {
    const key = `${code}/${resource}`;
    const known = this.#limits.get(key);
    if (known) known.hosts++;
    else
      this.#limits.set(key, { code, resource, hosts: 1, isLasting, example: `${host} ${tell()}` });
  }
}

/** A pinned VM takes its CPUs from those that are set aside, where a host has any. */
function addTo(sum: Record<string, number>, amounts: Amounts, isPinned: boolean): void {
  for (const resource in sum) {
    const amount = amountOf(amounts, isPinned && resource === "cpu" ? dedicatedCpu : resource);
    sum[resource] = amountOf(sum, resource) + Math.max(amount, 0);
  }
}

function causeOf(stop: Ruling<VmTerms, Rejection>): Cause {
  const [, { kind, code, facts }] = stop;
  const resource = typeof facts.resource === "string" ? facts.resource : undefined;
  return { code, resource, isLasting: kind === "never", tell: () => toFinding(...stop).text };
}

function groupCauseOf(policy: string | undefined): Cause {
  return policy === "affinity"
    ? { code: "group-elsewhere", isLasting: true, tell: () => "is not where the group would start" }
    : {
        code: "group-member-there",
        isLasting: false,
        tell: () => "has all of the group that it may",
      };
}
