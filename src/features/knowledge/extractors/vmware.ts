import type { SeriesRow } from "../../../adapters/prometheus/sample-grid.ts";
import { sampledAt } from "../../../core/knowledge/features.ts";
import { compareText } from "../../../core/text.ts";
import { each, grouped, indexed, mapped } from "../../../core/work.ts";
import { by, type Extractor } from "./extractor.ts";
import { summariesBy } from "./summaries.ts";

const byRecency = by<SeriesRow>(
  (it) => it.lastAt,
  (it) => it.labels.hostsystem,
);

/**
 * Each VM votes, with its newest sample, for the compute host that it is on now. A VM that has
 * moved since that sample is outvoted by those that stayed.
 */
export const hostsystems: Extractor<"vrops_hostsystem_resolver"> = {
  order: by((it) => it.VROpsHostsystem),
  *extract(inputs) {
    const servers = inputs.rows("openstack_servers_v4");
    const newest = new Map<string, SeriesRow>();
    yield* each(inputs.seriesOfType("vrops_vm_metric"), (row) => {
      const { instance_uuid: id, hostsystem } = row.labels;
      if (!id || !hostsystem) return;
      const rival = newest.get(id);
      if (!rival || byRecency(row, rival) > 0) newest.set(id, row);
    });
    const votes = new Map<string, Map<string, number>>();
    yield* each(servers, ({ id, "OS-EXT-SRV-ATTR:host": host }) => {
      const hostsystem = newest.get(id)?.labels.hostsystem;
      if (!hostsystem || !host) return;
      const tally = votes.get(hostsystem) ?? new Map<string, number>();
      votes.set(hostsystem, tally.set(host, (tally.get(host) ?? 0) + 1));
    });
    return yield* mapped(votes, ([VROpsHostsystem, tally]) => {
      const [winner] = [...tally].sort(([a, x], [b, y]) => y - x || compareText(a, b));
      return winner && { VROpsHostsystem, NovaComputeHost: winner[0] };
    });
  },
};

export function contention(
  term: "long" | "short",
): Extractor<`vrops_hostsystem_contention_${typeof term}_term_extractor`> {
  return {
    order: by((it) => it.ComputeHost),
    *extract(inputs) {
      const series = inputs.series(`vrops_hostsystem_cpu_contention_${term}_term_percentage`);
      const pairs = inputs.features("vrops_hostsystem_resolver", "vmware-resolved-hostsystems");
      const summaries = yield* summariesBy("hostsystem", series);
      const pairsByHost = yield* grouped(pairs, (it) => it.NovaComputeHost);
      return yield* mapped(pairsByHost, ([ComputeHost, members]) => {
        const all = members.flatMap((it) => summaries.get(it.VROpsHostsystem) ?? []);
        if (all.length === 0) return undefined;
        return {
          ComputeHost,
          AvgCPUContention: all.reduce((sum, it) => sum + it.mean, 0) / all.length,
          MaxCPUContention: all.reduce((most, it) => Math.max(most, it.max), 0),
          [sampledAt]: all.reduce((newest, it) => Math.max(newest, it.lastAt), 0),
        };
      });
    },
  };
}

export const noisiness: Extractor<"vrops_project_noisiness_extractor"> = {
  order: by(
    (it) => it.Project,
    (it) => it.ComputeHost,
  ),
  *extract(inputs) {
    const series = inputs.series("vrops_virtualmachine_cpu_demand_ratio");
    const servers = inputs.rows("openstack_servers_v4");
    const hypervisors = inputs.rows("openstack_hypervisors");
    const byHostname = yield* indexed(hypervisors, (it) => it.hypervisor_hostname);
    const byProject = yield* summariesBy("project", series);
    const measured = yield* indexed(series, (it) => it.labels.instance_uuid);
    const hostsByProject = new Map<string, Set<string>>();
    return yield* mapped(servers, (server) => {
      const { id, tenant_id: Project } = server;
      const hostname = server["OS-EXT-SRV-ATTR:hypervisor_hostname"] ?? "";
      const ComputeHost = byHostname.get(hostname)?.service.host;
      const summary = byProject.get(Project);
      const hosts = hostsByProject.get(Project) ?? new Set();
      if (!ComputeHost || !summary || !measured.has(id) || hosts.has(ComputeHost)) return undefined;
      hostsByProject.set(Project, hosts.add(ComputeHost));
      return { Project, ComputeHost, AvgCPUOfProject: summary.mean, [sampledAt]: summary.lastAt };
    });
  },
};
