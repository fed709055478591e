import { z } from "zod";

// The rows of the datasource tables, under OpenStack's own field names. They are lenient, since
// one odd item would otherwise cost a whole table.

const text = z.string().nullish();
const number = z.number().nullish();
const flag = z.boolean().nullish();
const strings = z.record(z.string(), z.string().nullable()).default({});
/** For a field whose type depends on the driver or the release. */
const varied = z.unknown().optional();

export const serverRow = z.object({
  id: z.string(),
  name: text,
  status: z.string(),
  tenant_id: z.string(),
  "OS-EXT-SRV-ATTR:host": text,
  flavor: z.object({ original_name: text, vcpus: number, ram: number, disk: number }).optional(),
  user_id: text,
  hostId: text,
  created: text,
  updated: text,
  accessIPv4: text,
  accessIPv6: text,
  progress: number,
  config_drive: varied,
  key_name: text,
  /** An empty string for a server that boots from a volume. */
  image: z.union([z.object({ id: text }), z.string()]).nullish(),
  // `details` is a traceback, which may hold anything.
  fault: z.object({ code: number, message: text, created: text }).nullish(),
  "OS-DCF:diskConfig": text,
  "OS-EXT-AZ:availability_zone": text,
  "OS-EXT-SRV-ATTR:instance_name": text,
  "OS-EXT-SRV-ATTR:hypervisor_hostname": text,
  "OS-SRV-USG:launched_at": text,
  "OS-SRV-USG:terminated_at": text,
  "OS-EXT-STS:task_state": text,
  "OS-EXT-STS:vm_state": text,
  "OS-EXT-STS:power_state": number,
});

export const hypervisorRow = z.object({
  id: z.string(),
  hypervisor_hostname: z.string(),
  hypervisor_type: text,
  hypervisor_version: number,
  state: z.string(),
  status: z.string(),
  service: z.object({ id: text, host: z.string(), disabled_reason: text }),
  host_ip: text,
  running_vms: number,
  vcpus: number,
  vcpus_used: number,
  memory_mb: number,
  memory_mb_used: number,
  local_gb: number,
  local_gb_used: number,
  free_ram_mb: number,
  free_disk_gb: number,
  current_workload: number,
  disk_available_least: number,
  cpu_info: varied,
});

export const flavorRow = z.object({
  id: z.string(),
  name: z.string(),
  description: text,
  vcpus: z.number(),
  ram: z.number(),
  disk: z.number(),
  extra_specs: strings,
  rxtx_factor: varied,
  "OS-FLV-EXT-DATA:ephemeral": number,
  "os-flavor-access:is_public": flag,
});

export const migrationRow = z.object({
  id: z.number(),
  uuid: text,
  instance_uuid: z.string(),
  status: z.string(),
  migration_type: text,
  source_compute: text,
  source_node: text,
  dest_compute: text,
  dest_node: text,
  dest_host: text,
  old_instance_type_id: number,
  new_instance_type_id: number,
  user_id: text,
  project_id: text,
  created_at: z.string(),
  updated_at: text,
});

/** What Placement says of one class of one provider. */
export const inventoryFields = z.object({
  total: z.number(),
  reserved: z.number(),
  allocation_ratio: z.number(),
  min_unit: number,
  max_unit: number,
  step_size: number,
});

export const domainRow = z.object({ id: z.string(), name: z.string(), enabled: flag });

export const projectRow = domainRow.extend({
  domain_id: text,
  parent_id: text,
  is_domain: flag,
  tags: z.array(z.string()).default([]),
});

/** Times are seconds since 1970. */
export const commitmentFields = z.object({
  id: z.number(),
  uuid: text,
  service_type: z.string(),
  resource_name: z.string(),
  availability_zone: text,
  amount: z.number(),
  unit: text,
  status: text,
  duration: text,
  created_at: number,
  confirm_by: number,
  confirmed_at: number,
  expires_at: number,
  transferable: flag,
  notify_on_confirm: flag,
});

/** Drivers also write numbers as text. What is no number is unknown. */
const figure = z
  .union([z.number(), z.string()])
  .nullish()
  .transform((value) => {
    if (value === "infinite") return value;
    const amount = typeof value === "string" && value.trim() ? Number(value) : value;
    return typeof amount === "number" && Number.isFinite(amount) ? amount : "unknown";
  });

const poolFields = {
  total_capacity_gb: figure,
  free_capacity_gb: figure,
  allocated_capacity_gb: figure,
  provisioned_capacity_gb: figure,
  max_over_subscription_ratio: z.union([z.literal("auto"), figure]),
  reserved_percentage: figure,
  pool_name: text,
  vendor_name: text,
  storage_protocol: varied,
  driver_version: varied,
  timestamp: text,
};

export const cinderPoolRow = z.object({
  name: z.string(),
  capabilities: z.object({
    ...poolFields,
    volume_backend_name: text,
    multiattach: varied,
    thin_provisioning_support: varied,
    thick_provisioning_support: varied,
    backend_state: text,
    pool_state: text,
    pool_down_reason: text,
    utilization: varied,
    netapp_aggregate: varied,
    netapp_aggregate_used_percent: varied,
    custom_attributes: z
      .object({ cinder_state: varied, cinder_aggregate_id: varied, netapp_fqdn: varied })
      .nullish(),
  }),
});

export const manilaPoolRow = z.object({
  name: z.string(),
  host: text,
  backend: text,
  pool: text,
  capabilities: z.object({
    ...poolFields,
    share_backend_name: text,
    reserved_snapshot_percentage: figure,
    replication_domain: text,
    replication_type: varied,
    thin_provisioning: varied,
    driver_handles_share_servers: varied,
    qos: varied,
    dedupe: varied,
    compression: varied,
    snapshot_support: varied,
    create_share_from_snapshot_support: varied,
    revert_to_snapshot_support: varied,
    mount_snapshot_support: varied,
    ipv4_support: varied,
    ipv6_support: varied,
  }),
});
