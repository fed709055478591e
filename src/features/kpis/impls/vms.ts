import { each, indexed } from "../../../core/work.ts";
import { Histogram, labels, Sums } from "../families.ts";
import { defineImpl, olderEdition } from "../impl.ts";
import { type Flavor, flavorNameOf, zoneOf } from "./common.ts";

const lifeSpan = defineImpl({
  name: "vm_life_span_kpi",
  read: (from) => from.features("vm_life_span_histogram_extractor", "vm-life-span"),
  *measure(buckets) {
    const spans = new Histogram("vm_life_span", "VMs by the seconds that they have lived.");
    yield* each(buckets, (it) =>
      spans.restore(it, labels({ flavor_name: it.FlavorName, deleted: it.Deleted })),
    );
    return [spans];
  },
});

const migrations = defineImpl({
  name: "vm_migration_statistics_kpi",
  options: olderEdition("2025-08"),
  read: (from, isOlder) => ({
    buckets: from.features("vm_host_residency_extractor", "vm-host-residency"),
    rows: isOlder ? from.rows("openstack_migrations") : [],
  }),
  *measure({ buckets, rows }) {
    const stays = new Histogram(
      "vm_time_until_migration",
      "Migrations by the seconds on the host before.",
    );
    const counts = new Sums("migrations_total", "Migrations that Nova lists.");
    yield* each(buckets, (it) =>
      stays.restore(it, labels({ type: "unknown", flavor_name: it.FlavorName })),
    );
    yield* each(rows, (it) => {
      const way = labels({
        type: it.migration_type ?? "unknown",
        source_host: it.source_compute ?? "",
        target_host: it.dest_compute ?? "",
        source_node: it.source_node ?? "",
        target_node: it.dest_node ?? "",
      });
      counts.add(1, way);
    });
    return [stays, counts];
  },
});

const hypervisorTypes = ["QEMU", "CH", "VMware vCenter Server", "Ironic"];

function hypervisorTypeOf({ extra_specs }: Flavor): string {
  const wanted = extra_specs["capabilities:hypervisor_type"]?.toLowerCase();
  if (!wanted) return "Unspecified";
  return hypervisorTypes.find((it) => it.toLowerCase() === wanted) ?? "Other";
}

const faults = defineImpl({
  name: "vm_faults_kpi",
  read: (from) => ({
    servers: from.rows("openstack_servers_v4"),
    flavors: from.rows("openstack_flavors_v2"),
  }),
  *measure({ servers, flavors }) {
    const counts = new Sums("vm_faults", "VMs by their state and fault.");
    const byName = yield* indexed(flavors, (it) => it.name);
    yield* each(servers, (server) => {
      const { id, status, fault } = server;
      const flavor = byName.get(flavorNameOf(server));
      if (!flavor) return;
      const text = labels({
        az: zoneOf(server),
        hvtype: hypervisorTypeOf(flavor),
        state: status,
        faultcode: fault?.code ?? 0,
        faultmsg: fault?.message?.replaceAll(id, "<vm_id>") || "n/a",
        faultyvm: fault ? id : "no",
      });
      counts.add(1, text);
    });
    return [counts];
  },
});

const byFlavor = defineImpl({
  name: "flavor_running_vms_kpi",
  read: (from) => ({
    servers: from.rows("openstack_servers_v4"),
    projects: from.optionalRows("openstack_projects"),
  }),
  *measure({ servers, projects }) {
    const counts = new Sums("flavor_running_vms", "VMs that are not deleted.");
    const byId = yield* indexed(projects, (it) => it.id);
    yield* each(servers, (server) => {
      if (server.status === "DELETED") return;
      const text = labels({
        flavor_name: flavorNameOf(server),
        availability_zone: zoneOf(server),
        project_id: server.tenant_id,
        project_name: byId.get(server.tenant_id)?.name ?? "",
      });
      counts.add(1, text);
    });
    return [counts];
  },
});

export const vmImpls = [lifeSpan, migrations, faults, byFlavor];
