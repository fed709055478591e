import type { Features } from "../../../core/knowledge/features.ts";
import { GiB, MiB } from "../../../core/quantity.ts";
import { indexed, type Work } from "../../../core/work.ts";
import type { Rows } from "../../../runtime/row-store.ts";
import { type LabelText, labels, type Sums } from "../families.ts";
import type { KpiInputs } from "../impl.ts";

export type Server = Rows["openstack_servers_v4"];
export type Flavor = Rows["openstack_flavors_v2"];
export type HostDetails = Features["sap_host_details_extractor"];

export const isLive = ({ status }: Server) => status !== "DELETED" && status !== "ERROR";
export const flavorNameOf = (server: Server) => server.flavor?.original_name ?? "";
export const hostOf = (server: Server) => server["OS-EXT-SRV-ATTR:host"] ?? "";
export const zoneOf = (server: Server) => server["OS-EXT-AZ:availability_zone"] || "unknown";

/** By the value of the label `resource`. */
export type Size = Readonly<Partial<Record<"cpu" | "ram" | "disk", number>>>;

/** Nova counts memory in MiB and disks in GiB. */
export const inBytes = ({ cpu = 0, ram = 0, disk = 0 }: Size, copies = 1) => ({
  cpu: cpu * copies,
  ram: ram * MiB * copies,
  disk: disk * GiB * copies,
});

export const sizeOf = ({ vcpus, ram, disk }: NonNullable<Server["flavor"]>, copies = 1) =>
  inBytes({ cpu: vcpus ?? 0, ram: ram ?? 0, disk: disk ?? 0 }, copies);

/** One series for each resource. */
export function addSize(sums: Sums, size: Size, ...parts: readonly LabelText[]): void {
  for (const [resource, amount] of Object.entries(size)) {
    sums.add(amount, ...parts, `resource="${resource}"`);
  }
}

export const hostDetailsIn = (from: KpiInputs): readonly HostDetails[] =>
  from.features("sap_host_details_extractor", "host-details");

export const isVmware = (host: HostDetails) =>
  host.HypervisorFamily === "vmware" &&
  host.HypervisorType !== "ironic" &&
  !host.ComputeHost.startsWith("nova-compute-ironic-");

function hostLabelValues(host: HostDetails) {
  return {
    compute_host: host.ComputeHost,
    availability_zone: host.AvailabilityZone,
    cpu_architecture: host.CPUArchitecture,
    workload_type: host.WorkloadType,
    enabled: host.Enabled,
    hypervisor_family: host.HypervisorFamily,
    decommissioned: host.Decommissioned,
    external_customer: host.ExternalCustomer,
    disabled_reason: host.DisabledReason || "-",
    pinned_projects: Boolean(host.PinnedProjects),
    pinned_project_ids: host.PinnedProjects ?? "",
  };
}

type HostLabel = keyof ReturnType<typeof hostLabelValues>;

/** The labels that every such metric has, and then these. */
export function hostLabels(host: HostDetails, more: readonly HostLabel[]): LabelText {
  const values = hostLabelValues(host);
  const usual = [
    "compute_host",
    "availability_zone",
    "cpu_architecture",
    "workload_type",
    "enabled",
  ] as const;
  return labels(Object.fromEntries([...usual, ...more].map((name) => [name, values[name]])));
}

export const tenancyLabels = ["decommissioned", "external_customer", "pinned_projects"] as const;
export const vmwareLabels = [...tenancyLabels, "pinned_project_ids", "disabled_reason"] as const;

/** Names only add detail, so a KPI does without them unless it lists their Datasources. */
export const tenantsIn = (from: KpiInputs) => ({
  projects: from.optionalRows("openstack_projects"),
  domains: from.optionalRows("openstack_domains"),
});

/** Gives a project's labels by its id. */
export function* projectLabeller(
  tenants: ReturnType<typeof tenantsIn>,
): Work<(id: string) => LabelText> {
  const projects = yield* indexed(tenants.projects, (it) => it.id);
  const domains = yield* indexed(tenants.domains, (it) => it.id);
  const made = new Map<string, LabelText>();
  return (id) => {
    const project = projects.get(id);
    const text =
      made.get(id) ??
      labels({
        project_id: id,
        project_name: project?.name ?? "",
        domain_id: project?.domain_id ?? "",
        domain_name: domains.get(project?.domain_id ?? "")?.name ?? "",
      });
    made.set(id, text);
    return text;
  };
}
