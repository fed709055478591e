import type { Nova, NovaServer } from "../../adapters/openstack/nova.ts";
import type { Placement } from "../../adapters/openstack/placement.ts";
import { rebuildCall, type SizedServer } from "../../adapters/openstack/rebuilt-call.ts";
import { OpenStackError } from "../../adapters/openstack/transport.ts";
import { disabledTrait } from "../../core/domains/vms/host-facts.ts";
import { aggregateCheck } from "../../core/domains/vms/moving/aggregate-check.ts";
import type { Check, Manner } from "../../core/domains/vms/moving/appraisal.ts";
import { cpuCheck } from "../../core/domains/vms/moving/cpu-check.ts";
import {
  allocationOf,
  type Candidates,
  placementCheck,
} from "../../core/domains/vms/moving/placement-check.ts";
import { novaBody } from "../../core/domains/vms/nova-body.ts";
import { traitsMarked, vmOf } from "../../core/domains/vms/nova-vm.ts";
import { byResourceClass, inLedgerTerms } from "../../core/domains/vms/resource-classes.ts";
import type { Vm, VmHostFacts } from "../../core/domains/vms/vm.ts";
import type { Amounts } from "../../core/ledger/amounts.ts";
import type { HostReport } from "../../core/ledger/host.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { parse } from "../../core/problems.ts";
import type { Nodes } from "./compute-nodes.ts";
import { memo, once } from "./memo.ts";

export type CloudParts = Readonly<{
  nova: Nova;
  placement: Placement;
  ledger: Ledger<VmHostFacts>;
  nodes(): Promise<Nodes>;
}>;

const beyondReach =
  "Nova's own filters and cells, and whether its networks and volumes reach the target";

/** What Nova and Placement say for one plan. VMs that are alike share one question. */
export class CloudWitness {
  readonly #parts: CloudParts;
  readonly #signal: AbortSignal;
  readonly #listed = new Map<string, NovaServer>();
  readonly #allocations = new Map<string, Readonly<{ host: string; amounts: Amounts }>>();
  readonly #candidates = memo<Candidates>();
  readonly #nodes = once(() => this.#parts.nodes());
  readonly #groups = once(() => this.#parts.nova.serverGroups(this.#signal));
  readonly #aggregates = once(() => this.#parts.nova.aggregates(this.#signal));

  constructor(parts: CloudParts, signal: AbortSignal) {
    this.#parts = parts;
    this.#signal = signal;
  }

  /** Asking about one of them afterwards costs no call. */
  async serversOn(host: string): Promise<NovaServer[]> {
    const servers = await this.#parts.nova.servers({ host }, this.#signal);
    for (const server of servers) this.#listed.set(server.id, server);
    return servers;
  }

  async server(id: string): Promise<NovaServer | undefined> {
    return this.#listed.get(id) ?? this.#parts.nova.server(id, this.#signal);
  }

  /** As its flavor and its group describe it. */
  async vmOf(server: SizedServer): Promise<Vm> {
    const group = await this.#parts.nova.groupOf(server, this.#signal, this.#groups);
    return vmOf(parse(novaBody, rebuildCall(server, group).body), server.id, true);
  }

  async checksFor(vm: Vm, source: HostReport<VmHostFacts>, manner: Manner): Promise<Check[]> {
    const amounts = allocationOf(vm, source);
    this.#allocations.set(vm.id, { host: source.name, amounts });
    const [candidates, aggregates, nodes] = await Promise.all([
      this.#candidatesFor(vm, amounts),
      this.#aggregates(),
      this.#nodes(),
    ]);
    return [
      ...(manner === "live" ? [cpuCheck(source, nodes.byHost)] : []),
      aggregateCheck(vm, source.name, aggregates),
      placementCheck(vm.id, candidates, this.#allocations, this.#parts.ledger),
      { unchecked: [beyondReach] },
    ];
  }

  #candidatesFor({ extraSpecs }: Vm, amounts: Amounts): Promise<Candidates> {
    const resources = byResourceClass(amounts);
    const forbidden = [disabledTrait, ...traitsMarked("forbidden", extraSpecs)];
    const traits = [...traitsMarked("required", extraSpecs), ...forbidden.map((it) => `!${it}`)];
    return this.#candidates(JSON.stringify([resources, traits]), async () => {
      const askedAt = Date.now();
      const [trees, { hostsByProvider }] = await Promise.all([
        this.#parts.placement.candidates(resources, traits, this.#signal).catch(noneIfUnknown),
        this.#nodes(),
      ]);
      const free = new Map<string, Amounts>();
      for (const [provider, byClass] of trees) {
        const host = hostsByProvider.get(provider);
        if (host !== undefined) free.set(host, inLedgerTerms(byClass));
      }
      return { free, askedAt };
    });
  }
}

/** A trait or a class that has been deleted fails the query, and would fail Nova's too. */
function noneIfUnknown(error: unknown): [] {
  if (OpenStackError.has(error, 400)) return [];
  throw error;
}
