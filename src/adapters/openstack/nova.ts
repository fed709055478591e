import { z } from "zod";
import type { OpenStack } from "./client.ts";
import type { Query, Service } from "./service.ts";
import { timestamp } from "./time.ts";

/** Nova writes null or an empty string for what is not set. */
const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const strings = z.record(z.string(), z.string());
const count = z.union([z.number(), z.literal("").transform(() => 0)]).default(0);

const hypervisor = z.object({
  /** Also the UUID of its resource provider. */
  id: z.string(),
  hypervisor_hostname: z.string(),
  hypervisor_type: z.string(),
  hypervisor_version: z.number().nullish(),
  state: z.string(),
  status: z.string(),
  service: z.object({ id: z.string(), host: z.string(), disabled_reason: text }),
  cpu_info: z.unknown().optional(),
});
export type NovaHypervisor = z.output<typeof hypervisor>;

const computeService = z.object({
  id: z.string(),
  host: z.string(),
  zone: text,
  status: z.string(),
  state: z.string(),
  disabled_reason: text,
  forced_down: z.boolean().default(false),
  /** Changes with each heartbeat. */
  updated_at: text,
});
export type NovaService = z.output<typeof computeService>;

const aggregate = z.object({
  uuid: z.string(),
  name: z.string(),
  hosts: z.array(z.string()),
  availability_zone: text,
  metadata: z.record(z.string(), z.string().nullable()).default({}),
});
export type NovaAggregate = z.output<typeof aggregate>;

/** `ram` and `swap` are in MiB, the disks in GiB. */
const flavorSize = z.object({
  vcpus: count,
  ram: count,
  disk: count,
  swap: count,
  extra_specs: strings.default({}),
});

const flavor = flavorSize.extend({
  id: z.string(),
  name: z.string(),
  "OS-FLV-EXT-DATA:ephemeral": count,
  "os-flavor-access:is_public": z.boolean().default(true),
});
export type NovaFlavor = z.output<typeof flavor>;

/** While a cell is down, its servers come with the status UNKNOWN and little else. */
const server = z
  .object({
    id: z.string(),
    name: text,
    status: z.string(),
    tenant_id: z.string(),
    user_id: text,
    created: timestamp.optional(),
    updated: timestamp.optional(),
    flavor: flavorSize.extend({ original_name: text, ephemeral: count }).optional(),
    image: z.union([z.object({ id: text }), z.string()]).nullish(),
    fault: z.object({ message: text }).optional(),
    metadata: strings.optional(),
    server_groups: z.array(z.string()).optional(),
    "OS-EXT-AZ:availability_zone": text,
    "OS-EXT-SRV-ATTR:host": text,
    "OS-EXT-SRV-ATTR:hypervisor_hostname": text,
    "OS-EXT-SRV-ATTR:instance_name": text,
    "OS-EXT-STS:task_state": text,
  })
  .transform((it) => ({
    id: it.id,
    name: it.name,
    status: it.status,
    projectId: it.tenant_id,
    userId: it.user_id,
    createdAt: it.created,
    updatedAt: it.updated,
    flavor: it.flavor,
    /** Undefined for a server that boots from a volume. */
    imageId: typeof it.image === "object" ? it.image?.id : undefined,
    fault: it.fault?.message,
    metadata: it.metadata,
    /** Only when one server is fetched. */
    groupIds: it.server_groups,
    zone: it["OS-EXT-AZ:availability_zone"],
    host: it["OS-EXT-SRV-ATTR:host"],
    node: it["OS-EXT-SRV-ATTR:hypervisor_hostname"],
    instanceName: it["OS-EXT-SRV-ATTR:instance_name"],
    taskState: it["OS-EXT-STS:task_state"],
  }));
export type NovaServer = z.output<typeof server>;
const oneServer = z.object({ server });

const migration = z.object({
  id: z.number(),
  uuid: text,
  instance_uuid: z.string(),
  status: z.string(),
  migration_type: text,
  source_compute: text,
  dest_compute: text,
  created_at: timestamp,
  updated_at: timestamp.nullish(),
});
export type NovaMigration = z.output<typeof migration>;

const serverGroup = z.object({
  id: z.string(),
  name: text,
  policy: z.string(),
  rules: z.object({ max_server_per_host: z.coerce.number().optional() }).default({}),
  members: z.array(z.string()),
  project_id: text,
});
export type NovaServerGroup = z.output<typeof serverGroup>;
const oneGroup = z.object({ server_group: serverGroup });

/** Nova's lists, over all projects. */
export class Nova {
  /** For calls that have no method here. */
  readonly api: Service;

  constructor(cloud: OpenStack) {
    // From 2.88 on, hypervisors have no `cpu_info`. Before 2.64, groups have no `policy`.
    const microversion = { service: "compute", wanted: "2.87", least: "2.64" };
    this.api = cloud.service("compute", { microversion });
  }

  hypervisors(signal?: AbortSignal): Promise<NovaHypervisor[]> {
    const path = "/os-hypervisors/detail";
    return this.api.list({ path, key: "hypervisors", item: hypervisor, signal });
  }

  services(signal?: AbortSignal): Promise<NovaService[]> {
    const listing = { path: "/os-services", key: "services", item: computeService };
    return this.api.list({ ...listing, query: { binary: "nova-compute" }, signal });
  }

  async serviceOn(host: string, signal?: AbortSignal): Promise<NovaService | undefined> {
    const listing = { path: "/os-services", key: "services", item: computeService };
    const query = { binary: "nova-compute", host };
    return (await this.api.list({ ...listing, query, signal })).find((it) => it.host === host);
  }

  /** Disables the service for a reason, or enables it without one. */
  async setService(id: string, reason: string | undefined, signal?: AbortSignal): Promise<void> {
    const body = reason
      ? { status: "disabled", disabled_reason: reason.slice(0, 255) }
      : { status: "enabled" };
    const path = `/os-services/${encodeURIComponent(id)}`;
    await this.api.call({ method: "PUT", path, body, signal });
  }

  aggregates(signal?: AbortSignal): Promise<NovaAggregate[]> {
    return this.api.list({ path: "/os-aggregates", key: "aggregates", item: aggregate, signal });
  }

  flavors(signal?: AbortSignal): Promise<NovaFlavor[]> {
    const listing = { path: "/flavors/detail", key: "flavors", item: flavor };
    return this.api.list({ ...listing, query: { is_public: "None" }, signal });
  }

  /** With `changes-since`, deleted servers come too, with the status DELETED. */
  serverPages(query: Query = {}, signal?: AbortSignal): AsyncGenerator<NovaServer[]> {
    return this.api.pages(serverListing(query, signal));
  }

  servers(query: Query = {}, signal?: AbortSignal): Promise<NovaServer[]> {
    return this.api.list(serverListing(query, signal));
  }

  async server(id: string, signal?: AbortSignal): Promise<NovaServer | undefined> {
    const path = `/servers/${encodeURIComponent(id)}`;
    return (await this.api.find(oneServer, { path, signal }))?.server;
  }

  /** Newest first. */
  migrations(query: Query = {}, signal?: AbortSignal): Promise<NovaMigration[]> {
    const listing = { path: "/os-migrations", key: "migrations", item: migration };
    return this.api.list({ ...listing, query, signal });
  }

  serverGroups(signal?: AbortSignal): Promise<NovaServerGroup[]> {
    const listing = { path: "/os-server-groups", key: "server_groups", item: serverGroup };
    return this.api.list({ ...listing, query: { all_projects: 1 }, paging: "offset", signal });
  }

  /** A caller with many servers passes `listAll`, so that they share one list. */
  async groupOf(
    { id, groupIds }: NovaServer,
    signal?: AbortSignal,
    listAll = () => this.serverGroups(signal),
  ): Promise<NovaServerGroup | undefined> {
    // In a list, and before microversion 2.71, a server does not name its group.
    if (!groupIds) return (await listAll()).find((it) => it.members.includes(id));
    const [groupId] = groupIds;
    if (!groupId) return undefined;
    const path = `/os-server-groups/${encodeURIComponent(groupId)}`;
    return (await this.api.find(oneGroup, { path, signal }))?.server_group;
  }
}

function serverListing(query: Query, signal: AbortSignal | undefined) {
  const listing = { path: "/servers/detail", key: "servers", item: server };
  return { ...listing, query: { all_tenants: 1, ...query }, signal };
}
