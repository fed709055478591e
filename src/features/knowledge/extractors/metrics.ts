import { labelConfig } from "../../../core/knowledge/extraction-plan.ts";
import { sampledAt } from "../../../core/knowledge/features.ts";
import { parse } from "../../../core/problems.ts";
import { indexed, mapped } from "../../../core/work.ts";
import { type Inputs, Lacking } from "../../../runtime/inputs.ts";
import { by, type Extractor } from "./extractor.ts";
import { summariesBy } from "./summaries.ts";

export const cpuSteal: Extractor<"kvm_libvirt_domain_cpu_steal_pct_extractor"> = {
  order: by((it) => it.InstanceUUID),
  *extract(inputs) {
    const byDomain = yield* summariesBy("domain", inputs.series("kvm_libvirt_domain_steal_pct"));
    return yield* mapped(inputs.rows("openstack_servers_v4"), (server) => {
      const summary = byDomain.get(server["OS-EXT-SRV-ATTR:instance_name"] ?? "");
      const Host = server["OS-EXT-SRV-ATTR:host"];
      if (!summary || !Host) return undefined;
      return { InstanceUUID: server.id, Host, MaxStealTimePct: summary.max };
    });
  },
};

export const nodeCpu: Extractor<"node_exporter_host_cpu_usage_extractor"> = {
  order: by((it) => it.ComputeHost),
  *extract(inputs) {
    const byNode = yield* summariesBy("node", inputs.series("node_exporter_cpu_usage_pct"));
    return yield* mapped(byNode, ([ComputeHost, { mean, max, lastAt }]) => ({
      ComputeHost,
      AvgCPUUsage: mean,
      MaxCPUUsage: max,
      [sampledAt]: lastAt,
    }));
  },
};

export const nodeMemory: Extractor<"node_exporter_host_memory_active_extractor"> = {
  order: by((it) => it.ComputeHost),
  *extract(inputs) {
    const byNode = yield* summariesBy("node", inputs.series("node_exporter_memory_active_pct"));
    return yield* mapped(byNode, ([ComputeHost, { mean, max, lastAt }]) => ({
      ComputeHost,
      AvgMemoryActive: mean,
      MaxMemoryActive: max,
      [sampledAt]: lastAt,
    }));
  },
};

/** From the names that exporters know to those that Nova schedules by. */
const translations = {
  *instanceName(inputs: Inputs) {
    const servers = inputs.rows("openstack_servers_v4");
    const index = yield* indexed(servers, (it) => it["OS-EXT-SRV-ATTR:instance_name"]);
    return (name: string) => index.get(name)?.id;
  },
  *hypervisorHostname(inputs: Inputs) {
    const hypervisors = inputs.rows("openstack_hypervisors");
    const index = yield* indexed(hypervisors, (it) => it.hypervisor_hostname);
    return (name: string) => index.get(name)?.service.host;
  },
};

export const metricByLabel: Extractor<"metric_by_label"> = {
  order: by((it) => it.key),
  *extract(inputs) {
    const { label, translate } = parse(labelConfig, inputs.spec.extractor?.config);
    const { rows, datasource, asOf, maxAgeMs } = inputs.listedMetric();
    const keyOf = translate && (yield* translations[translate](inputs));
    const summaries = yield* summariesBy(label, rows, keyOf);
    if (summaries.size === 0) {
      const wanted = `the label ${label}${translate ? ` with a known ${translate}` : ""}`;
      const found = Object.keys(rows[0]?.labels ?? {}).join(", ") || "no labels";
      throw new Lacking(`no series of ${datasource} has ${wanted}; the first has ${found}`);
    }
    // One host's exporter can fall silent while the metric as a whole stays fresh.
    return yield* mapped(summaries, ([key, { mean, max, last, lastAt }]) =>
      asOf - lastAt < maxAgeMs ? { key, mean, max, last, [sampledAt]: lastAt } : undefined,
    );
  },
};
