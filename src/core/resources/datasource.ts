import { z } from "zod";
import { parseDuration } from "../duration.ts";
import { own } from "../json.ts";
import { type Path, type Problem, problemAt, quote, unknownName } from "../problems.ts";
import { conditions, objectReference, timestamp } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";

/** The table that each type of each service fills. The names are those in Cortex's metrics. */
const openStackTables = {
  nova: {
    servers: "openstack_servers_v4",
    deletedServers: "openstack_deleted_servers",
    hypervisors: "openstack_hypervisors",
    flavors: "openstack_flavors_v2",
    migrations: "openstack_migrations",
    aggregates: "openstack_aggregates_v2",
    serverGroups: "openstack_server_groups",
  },
  placement: {
    resourceProviders: "openstack_resource_providers",
    resourceProviderTraits: "openstack_resource_provider_traits",
    resourceProviderInventoryUsages: "openstack_resource_provider_inventory_usages",
  },
  identity: { domains: "openstack_domains", projects: "openstack_projects" },
  limes: { projectCommitments: "openstack_limes_commitments_v2" },
  cinder: { storagePools: "openstack_cinder_storage_pools" },
  manila: { storagePools: "openstack_manila_storage_pools" },
} as const;

type Tables = typeof openStackTables;
export type OpenStackService = keyof Tables;
export type OpenStackTable = { [S in OpenStackService]: Tables[S][keyof Tables[S]] }[keyof Tables];

const isService = (name: string): name is OpenStackService => Object.hasOwn(openStackTables, name);

// Cortex's CRD takes any text for a type or a duration, so `planOf` judges those.
const oneOf = (names: object) => z.string().describe(`One of ${Object.keys(names).join(", ")}.`);
const duration = z.string().optional().describe("Such as 600s or 1h30m.");
const listOf = (service: OpenStackService) => z.object({ type: oneOf(openStackTables[service]) });

const openstack = z.object({
  type: oneOf(openStackTables),
  secretRef: objectReference.optional().describe("Without one, the login of --cloud is used."),
  syncInterval: duration,
  nova: listOf("nova").extend({ deletedServersChangesSinceMinutes: z.int().optional() }).optional(),
  placement: listOf("placement").optional(),
  identity: listOf("identity").optional(),
  limes: listOf("limes").optional(),
  cinder: listOf("cinder").optional(),
  manila: listOf("manila").optional(),
});

const prometheus = z.object({
  query: z.string(),
  alias: z.string(),
  type: z.string(),
  secretRef: objectReference.optional(),
  timeRange: duration,
  interval: duration,
  resolution: duration,
});

const spec = z.object({
  schedulingDomain: z.string().optional(),
  type: z.string().describe("openstack or prometheus."),
  databaseSecretRef: objectReference.optional().describe("Unused: rows are kept in memory."),
  ssoSecretRef: objectReference.optional().describe("A client certificate: cert and key."),
  openstack: openstack.optional(),
  prometheus: prometheus.optional(),
});
export type DatasourceSpec = z.output<typeof spec>;

const status = z.object({
  lastSynced: timestamp.optional(),
  nextSyncTime: timestamp.optional(),
  numberOfObjects: z.int().optional(),
  conditions,
});

const schema = resourceSchema({ spec, status: status.optional() });
export type Datasource = z.output<typeof schema>;

export const datasourceKind: Kind<Datasource> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "Datasource",
  plural: "datasources",
  schema,
  exhaustive: true,
  statusOwner: "the scheduler",
  columns: [
    { name: "Type", path: ".spec.type" },
    { name: "Domain", path: ".spec.schedulingDomain" },
    { name: "Synced", path: ".status.lastSynced" },
    { name: "Objects", path: ".status.numberOfObjects" },
    conditionColumn("Ready", "Ready"),
    conditionColumn("Reason", "Ready", "reason"),
  ],
};

export type SecretRef = z.output<typeof objectReference>;

/** All that decides which rows a Datasource gets. */
export type OpenStackSource = Readonly<{
  service: OpenStackService;
  table: OpenStackTable;
  secretRef: SecretRef | undefined;
  deletedWithinMs: number;
}>;

export type SyncPlan =
  | Readonly<{ kind: "openstack"; source: OpenStackSource; intervalMs: number }>
  | Readonly<{ kind: "none"; reason: string; problem: Problem }>;

const none = (reason: string, path: Path, message: string): SyncPlan => ({
  kind: "none",
  reason,
  problem: problemAt(["spec", ...path], message),
});

const unsupported = (path: Path, message: string) =>
  none("UnsupportedOpenStackDatasourceType", ["openstack", ...path], message);

/** A timer cannot wait for much more than 24 days. */
const maxIntervalMs = 504 * 3_600_000;

/** What to sync and how often, or why nothing. */
export function planOf({ type, openstack }: DatasourceSpec): SyncPlan {
  if (type !== "openstack") {
    const message =
      type === "prometheus"
        ? "this version of Berth does not sync Prometheus datasources"
        : unknownName("type", type, ["openstack", "prometheus"]);
    return none("UnsupportedDatasourceType", ["type"], message);
  }
  if (!openstack) return unsupported([], "is required");
  const { type: service, secretRef, syncInterval = "600s" } = openstack;
  if (!isService(service)) {
    return unsupported(["type"], unknownName("service", service, Object.keys(openStackTables)));
  }
  const list = openstack[service]?.type;
  if (list === undefined) return unsupported([service], "is required");
  const tables: Readonly<Record<string, OpenStackTable>> = openStackTables[service];
  const table = own(tables, list);
  if (!table) return unsupported([service, "type"], unknownName("type", list, Object.keys(tables)));

  const intervalMs = parseDuration(syncInterval) ?? 0;
  if (intervalMs < 1000 || intervalMs > maxIntervalMs) {
    const message = `must be a duration from 1s to 504h, such as 600s, not ${quote(syncInterval)}`;
    return none("InvalidDatasourceSpec", ["openstack", "syncInterval"], message);
  }
  const minutes = openstack.nova?.deletedServersChangesSinceMinutes ?? 360;
  if (minutes < 0 || minutes > 10_000_000) {
    const path = ["openstack", "nova", "deletedServersChangesSinceMinutes"];
    return none("InvalidDatasourceSpec", path, `must be from 0 to 10000000, not ${minutes}`);
  }
  const source = { service, table, secretRef, deletedWithinMs: minutes * 60_000 };
  return { kind: "openstack", source, intervalMs };
}
