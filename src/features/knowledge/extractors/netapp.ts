import { sampledAt } from "../../../core/knowledge/features.ts";
import { grouped, mapped, type Work } from "../../../core/work.ts";
import type { Inputs } from "../../../runtime/inputs.ts";
import { by, type Extractor } from "./extractor.ts";
import { summariesBy } from "./summaries.ts";

type Pool = Readonly<{ name: string; aggregates: readonly string[] }>;

const afterHash = (name: string) => name.slice(name.indexOf("#") + 1);

/** A Manila pool is an aggregate. */
function sharePools(inputs: Inputs): Work<Pool[]> {
  return mapped(inputs.rows("openstack_manila_storage_pools"), ({ name, pool }) => ({
    name,
    aggregates: [pool ?? afterHash(name)],
  }));
}

/** A Cinder pool is a volume, whose aggregates its driver or else a metric names. */
function* volumePools(inputs: Inputs): Work<Pool[]> {
  const pools = inputs.rows("openstack_cinder_storage_pools");
  const volumes = inputs.optionalSeries("netapp_volume_aggr_labels");
  const byVolume = yield* grouped(volumes, (it) => it.labels.volume);
  return yield* mapped(pools, ({ name, capabilities: { netapp_aggregate, pool_name } }) => {
    const reported = [netapp_aggregate].flat().filter((it) => typeof it === "string");
    // Over NFS, the pool is called after the export: `address:/volume`.
    const volume = (pool_name ?? afterHash(name)).replace(/^.*\//, "");
    const labelled = (byVolume.get(volume) ?? []).flatMap((it) => it.labels.aggr ?? []);
    return { name, aggregates: reported.length > 0 ? reported : labelled };
  });
}

export const poolCpu: Extractor<"netapp_storage_pool_cpu_usage_extractor"> = {
  // The busiest of a pool's nodes comes last, and so is the one that steps find.
  order: by(
    (it) => it.StoragePoolName,
    (it) => it.AvgCPUUsagePct,
    (it) => it.MaxCPUUsagePct,
  ),
  *extract(inputs) {
    const pools = yield* (inputs.spec.schedulingDomain === "cinder" ? volumePools : sharePools)(
      inputs,
    );
    const byAggregate = yield* grouped(inputs.series("netapp_aggr_labels"), (it) => it.labels.aggr);
    const byNode = yield* summariesBy("node", inputs.series("netapp_node_cpu_busy"));
    const features = yield* mapped(pools, ({ name, aggregates }) => {
      const homes = aggregates.flatMap((aggregate) => byAggregate.get(aggregate) ?? []);
      return [...new Set(homes.flatMap((it) => byNode.get(it.labels.node ?? "") ?? []))].map(
        ({ mean, max, lastAt }) => ({
          StoragePoolName: name,
          AvgCPUUsagePct: mean,
          MaxCPUUsagePct: max,
          [sampledAt]: lastAt,
        }),
      );
    });
    return features.flat();
  },
};
