import { z } from "zod";
import type { Nova } from "../../adapters/openstack/nova.ts";
import type { ComputeNode } from "../../core/domains/vms/moving/cpu-check.ts";
import type { VmHostFacts } from "../../core/domains/vms/vm.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { sharedSet } from "../../core/shared.ts";

export type Nodes = Readonly<{
  byHost: ReadonlyMap<string, ComputeNode>;
  hostsByProvider: ReadonlyMap<string, string>;
}>;

const cpuInfo = z
  .object({ vendor: z.string().optional(), features: z.array(z.string()).optional() })
  .catch({});

const maxAgeMs = 300_000;

/**
 * Nova's slowest list, shared between plans. It is read again when hosts come or go, or one
 * reports another hypervisor version, as after the very maintenance that emptied it.
 */
export function computeNodes(nova: Nova, ledger: Ledger<VmHostFacts>): () => Promise<Nodes> {
  let last: Readonly<{ nodes: Promise<Nodes>; versions: string; until: number }> | undefined;
  return () => {
    const versions = ledger.hosts
      .map(({ name, facts }) => `${name}=${facts.capabilities.get("hypervisor_version")}`)
      .join();
    if (last?.versions === versions && Date.now() < last.until) return last.nodes;
    const nodes = read(nova);
    last = { nodes, versions, until: Date.now() + maxAgeMs };
    nodes.catch(() => {
      last = undefined;
    });
    return nodes;
  };
}

async function read(nova: Nova): Promise<Nodes> {
  const hypervisors = await nova.hypervisors();
  return {
    hostsByProvider: new Map(hypervisors.map(({ id, service }) => [id, service.host])),
    byHost: new Map(
      hypervisors.map(({ service, hypervisor_version, cpu_info }) => {
        const { vendor, features = [] } = cpuInfo.parse(cpu_info);
        const version = hypervisor_version ?? undefined;
        return [service.host, { version, vendor, features: sharedSet(features.sort()) }];
      }),
    ),
  };
}
