import { useQuery } from "@tanstack/react-query";
import { call } from "./client.ts";
import type { HostList, HostSummary, SchedulingDomain } from "./types.ts";

/** In the order of their names. A host that has not changed stays the same object. */
export type Fleet = Readonly<{ version: string; hosts: readonly HostSummary[] }>;

export function updated(fleet: Fleet | undefined, answer: HostList): Fleet {
  const { version, complete, items, removed } = answer;
  if (!fleet || complete) return { version, hosts: items };
  if (version === fleet.version) return fleet;
  const changes = new Map<string, HostSummary>(items.map((host) => [host.name, host]));
  const gone = new Set(removed);
  const hosts: HostSummary[] = [];
  for (const host of fleet.hosts) {
    if (!gone.has(host.name)) hosts.push(changes.get(host.name) ?? host);
    changes.delete(host.name);
  }
  if (changes.size === 0) return { version, hosts };
  const all = [...hosts, ...changes.values()];
  return { version, hosts: all.sort((a, b) => (a.name < b.name ? -1 : 1)) };
}

/** After the first answer, only what has changed is fetched. */
export function useFleet(domain: SchedulingDomain) {
  return useQuery({
    queryKey: ["fleet", domain],
    async queryFn({ client, queryKey, signal }) {
      const fleet = client.getQueryData<Fleet>(queryKey);
      const query = { domain, since: fleet?.version };
      return updated(fleet, await call<HostList>("/v1/hosts", { query, signal }));
    },
    refetchInterval: 2000,
    structuralSharing: false,
  });
}
