import { z } from "zod";
import type { OpenStackTable } from "../../core/resources/datasource.ts";
import { mapFew } from "../../core/turns.ts";
import type { OpenStack } from "./client.ts";
import { commitmentsPath } from "./limes.ts";
import { Nova } from "./nova.ts";
import { Placement } from "./placement.ts";
import {
  cinderPoolRow,
  commitmentFields,
  domainRow,
  flavorRow,
  hypervisorRow,
  inventoryFields,
  manilaPoolRow,
  migrationRow,
  projectRow,
  serverRow,
} from "./rows.ts";
import type { Listing, Query, Service } from "./service.ts";
import { OpenStackError } from "./transport.ts";

export type Reading = Readonly<{ cloud: OpenStack; deletedWithinMs: number; signal: AbortSignal }>;

/** A service answered, and let it be known that the answer is not all there is. */
export class Incomplete extends OpenStackError {}

/** Fewer than a client allows, so that a table of many calls leaves turns for the others. */
const callsAtOnce = 3;

/** A list that changes while it is read can repeat an item on the next page. */
async function distinct<T>(api: Service, listing: Listing<T>, idOf: (row: T) => unknown) {
  const rows = new Map<unknown, T>();
  for await (const page of api.pages(listing)) {
    for (const row of page) if (!rows.has(idOf(row))) rows.set(idOf(row), row);
  }
  return [...rows.values()];
}

const byId = (row: Readonly<{ id: string }>) => row.id;

async function servers({ cloud, signal }: Reading, query: Query) {
  const listing = { path: "/servers/detail", key: "servers", item: serverRow, signal };
  const everyone = { ...listing, query: { all_tenants: 1, ...query } };
  const rows = await distinct(new Nova(cloud).api, everyone, byId);
  const hollow = rows.filter((row) => row.status === "UNKNOWN" && !row.updated).length;
  if (hollow === 0) return rows;
  throw new Incomplete(`a cell is down: Nova has no details of ${hollow} of its servers`);
}

const oneServer = z.object({ server: serverRow });
const maxFaultCalls = 500;

/** Nova's list can lack the fault of a server that never got a host. It is newest first. */
async function withFaults({ cloud, signal }: Reading, rows: z.output<typeof serverRow>[]) {
  const { api } = new Nova(cloud);
  const silent = rows.filter((row) => row.status === "ERROR" && !row.fault);
  await mapFew(silent.slice(0, maxFaultCalls), callsAtOnce, async (row) => {
    const path = `/servers/${encodeURIComponent(row.id)}`;
    row.fault = (await api.find(oneServer, { path, signal }))?.server.fault;
  });
  return rows;
}

async function perProvider<T>(
  { cloud, signal }: Reading,
  rowsOf: (placement: Placement, uuid: string) => Promise<T[]>,
): Promise<T[]> {
  const placement = new Placement(cloud);
  const providers = await placement.providers(signal);
  return (await mapFew(providers, callsAtOnce, ({ uuid }) => rowsOf(placement, uuid))).flat();
}

const inventories = z.object({ inventories: z.record(z.string(), inventoryFields) });

const keystonePage = z.looseObject({
  truncated: z.boolean().optional(),
  links: z.object({ next: z.string().nullish() }).optional(),
});

/** With `list_limit` set, a Keystone that has no paging cuts a list short, and only flags it. */
async function identities<T extends { id: string }>(
  { cloud, signal }: Reading,
  key: string,
  item: z.ZodType<T>,
): Promise<T[]> {
  const api = cloud.service("identity");
  const call = { path: `/${key}`, signal };
  const { truncated, links, [key]: items } = await api.get(keystonePage, call);
  if (truncated && !links?.next) throw new Incomplete(`Keystone's list_limit cuts off the ${key}`);
  const whole = links?.next ? undefined : z.array(item).safeParse(items).data;
  return whole ?? distinct(api, { ...call, key, item }, byId);
}

const commitments = z.object({ commitments: z.array(commitmentFields).nullish() });

const readers = {
  openstack_servers_v4: async (reading) => withFaults(reading, await servers(reading, {})),

  async openstack_deleted_servers(reading) {
    const since = new Date(Date.now() - reading.deletedWithinMs).toISOString();
    const rows = await servers(reading, { status: "DELETED", "changes-since": since });
    return rows.filter((row) => row.status === "DELETED");
  },

  openstack_hypervisors({ cloud, signal }) {
    const listing = { path: "/os-hypervisors/detail", key: "hypervisors", item: hypervisorRow };
    return distinct(new Nova(cloud).api, { ...listing, signal }, byId);
  },

  openstack_flavors_v2({ cloud, signal }) {
    const listing = { path: "/flavors/detail", key: "flavors", item: flavorRow, signal };
    return distinct(new Nova(cloud).api, { ...listing, query: { is_public: "None" } }, byId);
  },

  openstack_migrations({ cloud, signal }) {
    const listing = { path: "/os-migrations", key: "migrations", item: migrationRow, signal };
    // Each cell counts its own ids.
    return distinct(new Nova(cloud).api, listing, (it) => `${it.instance_uuid} ${it.id}`);
  },

  async openstack_aggregates_v2({ cloud, signal }) {
    return (await new Nova(cloud).aggregates(signal)).flatMap(({ hosts, ...aggregate }) =>
      (hosts.length > 0 ? hosts : [null]).map((host) => ({ ...aggregate, compute_host: host })),
    );
  },

  async openstack_server_groups({ cloud, signal }) {
    const groups = await new Nova(cloud).serverGroups(signal);
    return [...new Map(groups.map((group) => [group.id, group])).values()];
  },

  openstack_resource_providers: ({ cloud, signal }) => new Placement(cloud).providers(signal),

  openstack_resource_provider_traits: (reading) =>
    perProvider(reading, async (placement, uuid) => {
      const traits = (await placement.traits(uuid, reading.signal))?.traits ?? [];
      return traits.map((name) => ({ resource_provider_uuid: uuid, name }));
    }),

  openstack_resource_provider_inventory_usages: (reading) =>
    perProvider(reading, async (placement, uuid) => {
      const path = `/resource_providers/${encodeURIComponent(uuid)}/inventories`;
      const stock = await placement.api.find(inventories, { path, signal: reading.signal });
      const use = stock && (await placement.usages(uuid, reading.signal));
      if (!stock || !use) return [];
      return Object.entries(stock.inventories).map(([name, inventory]) => ({
        resource_provider_uuid: uuid,
        resource_class: name,
        ...inventory,
        used: use.usages[name] ?? 0,
      }));
    }),

  openstack_domains: (reading) => identities(reading, "domains", domainRow),

  openstack_projects: (reading) => identities(reading, "projects", projectRow),

  async openstack_limes_commitments_v2(reading) {
    const limes = reading.cloud.service("resources");
    const projects = await identities(reading, "projects", projectRow);
    const lists = await mapFew(projects, callsAtOnce, async ({ id, domain_id }) => {
      if (!domain_id) return [];
      const path = commitmentsPath({ id, domain: domain_id });
      const found = await limes.find(commitments, { path, signal: reading.signal });
      return found?.commitments?.map((it) => ({ ...it, project_id: id, domain_id })) ?? [];
    });
    return lists.flat();
  },

  openstack_cinder_storage_pools({ cloud, signal }) {
    const microversion = { service: "volume", wanted: "3.70" };
    const listing = { path: "/scheduler-stats/get_pools", key: "pools", item: cinderPoolRow };
    const cinder = cloud.service(["volumev3", "block-storage"], { microversion });
    return cinder.list({ ...listing, query: { detail: true }, signal });
  },

  openstack_manila_storage_pools({ cloud, signal }) {
    const microversion = { service: "share", wanted: "2.65" };
    const listing = { path: "/scheduler-stats/pools/detail", key: "pools", item: manilaPoolRow };
    const manila = cloud.service(["sharev2", "shared-file-system"], { microversion });
    return manila.list({ ...listing, signal });
  },
} satisfies Record<OpenStackTable, (reading: Reading) => Promise<object[]>>;

/** The type of a row, by table. */
export type OpenStackRows = {
  [Table in OpenStackTable]: Awaited<ReturnType<(typeof readers)[Table]>>[number];
};

const typedReaders: {
  [Table in OpenStackTable]: (it: Reading) => Promise<OpenStackRows[Table][]>;
} = readers;

/**
 * Every row, or an error. A table that takes a call for each provider or project lists those
 * itself, and one that is gone by the time of its call has no rows.
 */
export function readTable<Table extends OpenStackTable>(
  table: Table,
  reading: Reading,
): Promise<OpenStackRows[Table][]> {
  return typedReaders[table](reading);
}
