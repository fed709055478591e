import type { Features } from "../../../core/knowledge/features.ts";
import { grouped, mapped } from "../../../core/work.ts";
import type { Rows } from "../../../runtime/row-store.ts";
import { by, type Extractor } from "./extractor.ts";

type Row = Rows["openstack_flavors_v2"];
type Flavor = Features["flavor_groups"]["largestFlavor"];

function groupOf({ extra_specs: specs }: Row) {
  const type = specs["capabilities:hypervisor_type"]?.toLowerCase();
  return type === "qemu" || type === "ch" ? specs["quota:hw_version"] : undefined;
}

const flavorOf = (row: Row): Flavor => ({
  name: row.name,
  vcpus: row.vcpus,
  memoryMB: row.ram,
  diskGB: row.disk,
  ephemeralGB: row["OS-FLV-EXT-DATA:ephemeral"] || undefined,
  extraSpecs: Object.fromEntries(
    Object.entries(row.extra_specs).map(([key, it]) => [key, it ?? ""]),
  ),
});

const largestFirst = by<Flavor>(
  (it) => -it.memoryMB,
  (it) => -it.vcpus,
  (it) => it.name,
);

function ratiosOf(flavors: readonly Flavor[]) {
  const ratios = flavors.flatMap((it) => (it.vcpus > 0 ? Math.floor(it.memoryMB / it.vcpus) : []));
  if (ratios.length === 0) return {};
  const [ramCoreRatioMin, ramCoreRatioMax] = [Math.min(...ratios), Math.max(...ratios)];
  if (ramCoreRatioMin === ramCoreRatioMax) return { ramCoreRatio: ramCoreRatioMin };
  return { ramCoreRatioMin, ramCoreRatioMax };
}

export const flavorGroups: Extractor<"flavor_groups"> = {
  order: by((it) => it.name),
  *extract(inputs) {
    const groups = yield* grouped(inputs.rows("openstack_flavors_v2"), groupOf);
    return yield* mapped(groups, ([name, rows]) => {
      const flavors = rows.map(flavorOf).sort(largestFirst);
      const [largestFlavor, smallestFlavor] = [flavors[0], flavors.at(-1)];
      if (!largestFlavor || !smallestFlavor) return undefined;
      return { name, flavors, largestFlavor, smallestFlavor, ...ratiosOf(flavors) };
    });
  },
};
