import { parseQuantity } from "../../../core/quantity.ts";
import { each, indexed, type Work } from "../../../core/work.ts";
import type { Rows } from "../../../runtime/row-store.ts";
import { labels, Sums } from "../families.ts";
import { defineImpl, type KpiInputs } from "../impl.ts";
import {
  addSize,
  type Flavor,
  flavorNameOf,
  isLive,
  projectLabeller,
  sizeOf,
  tenantsIn,
  zoneOf,
} from "./common.ts";

type Commitment = Rows["openstack_limes_commitments_v2"];

const read = (from: KpiInputs) => ({
  commitments: from.rows("openstack_limes_commitments_v2"),
  flavors: from.rows("openstack_flavors_v2"),
});

/** Limes writes `B`, `KiB`, `MiB` and so on, and counts memory in MiB unless it says so. */
const bytesIn = (unit: string | null | undefined) =>
  parseQuantity(`1${(unit || "MiB").replace(/B$/, "")}`);

/** Each that is for cores, memory or a known flavor, with its amount in cores, bytes or VMs. */
function* eachCommitment(
  { commitments, flavors }: ReturnType<typeof read>,
  visit: (commitment: Commitment, amount: number, flavor?: Flavor) => void,
): Work<void> {
  const byResource = yield* indexed(flavors, (it) => `instances_${it.name}`);
  yield* each(commitments, (it) => {
    if (it.service_type !== "compute") return;
    const flavor = byResource.get(it.resource_name);
    const unitBytes = it.resource_name === "ram" ? bytesIn(it.unit) : undefined;
    if (unitBytes) visit(it, it.amount * unitBytes);
    else if (flavor || it.resource_name === "cores") visit(it, it.amount, flavor);
  });
}

const committed = defineImpl({
  name: "vm_commitments_kpi",
  read,
  *measure(data) {
    const counts = new Sums("vm_commitments_total", "Commitments.");
    const amounts = new Sums("vm_commitments_sum", "Committed cores, bytes or VMs.");
    const cores = new Sums("vm_commitments_cores_sum", "Committed cores.");
    const memory = new Sums("vm_commitments_memory_sum", "Committed bytes of memory.");
    yield* eachCommitment(data, ({ resource_name, availability_zone, status }, amount, flavor) => {
      const text = labels({
        resource_name,
        availability_zone: availability_zone ?? "",
        status: status ?? "",
      });
      const isCores = resource_name === "cores";
      const size = flavor
        ? sizeOf(flavor, amount)
        : { cpu: isCores ? amount : 0, ram: isCores ? 0 : amount };
      counts.add(1, text);
      amounts.add(amount, text);
      cores.add(size.cpu, text);
      memory.add(size.ram, text);
    });
    return [counts, amounts, cores, memory];
  },
});

const isKvmFlavor = (name: string) => /^[^_]+_k_/.test(name);
const isHanaFlavor = (name: string) => name.startsWith("hana_");

/** What a project has committed to of one resource in one zone, less what it uses. */
type Balance = {
  project: string;
  zone: string;
  resource: string;
  flavor?: Flavor | undefined;
  left: number;
};

const unused = defineImpl({
  name: "vmware_project_commitments_kpi",
  read: (from) => ({
    ...read(from),
    servers: from.rows("openstack_servers_v4"),
    tenants: tenantsIn(from),
  }),
  *measure(data) {
    const balances = new Map<string, Balance>();
    const keyOf = (project: string, zone: string, resource: string) =>
      `${project}\n${zone}\n${resource}`;
    yield* eachCommitment(data, (it, amount, flavor) => {
      if (it.status !== "confirmed" && it.status !== "guaranteed") return;
      if (flavor && (!isHanaFlavor(flavor.name) || isKvmFlavor(flavor.name))) return;
      const [project, zone, resource] = [
        it.project_id,
        it.availability_zone ?? "",
        it.resource_name,
      ];
      const key = keyOf(project, zone, resource);
      balances.set(key, {
        project,
        zone,
        resource,
        flavor,
        left: (balances.get(key)?.left ?? 0) + amount,
      });
    });
    yield* each(data.servers, (server) => {
      const name = flavorNameOf(server);
      if (!isLive(server) || isKvmFlavor(name)) return;
      const { cpu, ram } = sizeOf(server.flavor ?? {});
      const use = isHanaFlavor(name) ? { [`instances_${name}`]: 1 } : { cores: cpu, ram };
      for (const [resource, amount] of Object.entries(use)) {
        const balance = balances.get(keyOf(server.tenant_id, zoneOf(server), resource));
        if (balance) balance.left -= amount;
      }
    });

    const general = new Sums(
      "vmware_unused_commitments_general_purpose",
      "Committed cores and bytes that no VM uses.",
    );
    const hana = new Sums(
      "vmware_unused_commitments_hana_resources",
      "The size of committed HANA VMs that do not run.",
    );
    const projectText = yield* projectLabeller(data.tenants);
    yield* each(balances.values(), ({ project, zone, resource, flavor, left }) => {
      if (left <= 0) return;
      const text = [labels({ availability_zone: zone }), projectText(project)];
      if (!flavor)
        return addSize(general, resource === "cores" ? { cpu: left } : { ram: left }, ...text);
      const cpu_architecture = flavor.name.endsWith("_v2") ? "sapphire-rapids" : "cascade-lake";
      addSize(hana, sizeOf(flavor, left), ...text, labels({ cpu_architecture }));
    });
    return [general, hana];
  },
});

export const commitmentImpls = [committed, unused];
