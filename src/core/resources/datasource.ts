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

/** As a Datasource asks for it: `nova servers`. */
export function describeTable(table: OpenStackTable): string {
  const all = Object.entries(openStackTables).flatMap(([service, tables]) =>
    Object.entries(tables).flatMap(([type, it]) => (it === table ? `${service} ${type}` : [])),
  );
  return all.join();
}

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
  alias: z.string().optional().describe("What extractors call it: by default, the object's name."),
  type: z.string().optional().describe("Only vrops_vm_metric has an effect."),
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
  berth: z
    .object({ maxAge: z.string().optional().describe("Older data is stale, such as 15m.") })
    .optional(),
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

export type PrometheusSource = Readonly<{
  query: string;
  alias: string;
  type: string | undefined;
  secretRef: SecretRef;
  rangeMs: number;
  stepMs: number;
}>;

type Rhythm = Readonly<{ intervalMs: number; maxAgeMs: number }>;

export type SyncPlan =
  | (Rhythm & Readonly<{ kind: "openstack"; source: OpenStackSource }>)
  | (Rhythm & Readonly<{ kind: "prometheus"; source: PrometheusSource }>)
  | NoPlan;

type NoPlan = Readonly<{ kind: "none"; reason: string; problem: Problem }>;

const none = (reason: string, path: Path, message: string): NoPlan => ({
  kind: "none",
  reason,
  problem: problemAt(["spec", ...path], message),
});

const invalid = (path: Path, message: string) => none("InvalidDatasourceSpec", path, message);

const unsupported = (path: Path, message: string) =>
  none("UnsupportedOpenStackDatasourceType", ["openstack", ...path], message);

/** A timer cannot wait for much more than 24 days. */
const maxIntervalHours = 504;
const maxRangeHours = 87_600;
const maxPoints = 100_000;

function millisecondsOf(text: string, path: Path, maxHours: number): number | NoPlan {
  const ms = Math.round(parseDuration(text) ?? 0);
  if (ms >= 1000 && ms <= maxHours * 3_600_000) return ms;
  const range = `from 1s to ${maxHours}h, such as 600s`;
  return invalid(path, `must be a duration ${range}, not ${quote(text)}`);
}

/** Two syncs may fail before data is stale, and a short interval does not make it so sooner. */
export const defaultMaxAgeMs = (intervalMs: number) => Math.max(3 * intervalMs, 300_000);

/** What to sync and how often, or why nothing. */
export function planOf({ metadata, spec }: Pick<Datasource, "metadata" | "spec">): SyncPlan {
  const { type, berth } = spec;
  if (type !== "openstack" && type !== "prometheus") {
    const message = unknownName("type", type, ["openstack", "prometheus"]);
    return none("UnsupportedDatasourceType", ["type"], message);
  }
  const plan = type === "openstack" ? openStackPlan(spec) : prometheusPlan(spec, metadata.name);
  if (plan.kind === "none" || berth?.maxAge === undefined) return plan;
  const maxAgeMs = millisecondsOf(berth.maxAge, ["berth", "maxAge"], maxRangeHours);
  return typeof maxAgeMs === "number" ? { ...plan, maxAgeMs } : maxAgeMs;
}

function prometheusPlan({ prometheus }: DatasourceSpec, name: string): SyncPlan {
  if (!prometheus) return invalid(["prometheus"], "is required");
  const { query, alias, type, secretRef } = prometheus;
  if (query.trim() === "") return invalid(["prometheus", "query"], "must not be empty");
  if (!secretRef) {
    return none(
      "MissingPrometheusURL",
      ["prometheus", "secretRef"],
      "must name a Secret with a url",
    );
  }
  const { timeRange = "672h", interval = "24h", resolution = "12h" } = prometheus;
  const rangeMs = millisecondsOf(timeRange, ["prometheus", "timeRange"], maxRangeHours);
  if (typeof rangeMs !== "number") return rangeMs;
  const intervalMs = millisecondsOf(interval, ["prometheus", "interval"], maxIntervalHours);
  if (typeof intervalMs !== "number") return intervalMs;
  const stepMs = millisecondsOf(resolution, ["prometheus", "resolution"], maxRangeHours);
  if (typeof stepMs !== "number") return stepMs;
  if (rangeMs / stepMs > maxPoints) {
    const message = `gives more than ${maxPoints} points in a timeRange of ${timeRange}`;
    return invalid(["prometheus", "resolution"], message);
  }
  const source = { query, alias: alias || name, type, secretRef, rangeMs, stepMs };
  return { kind: "prometheus", source, intervalMs, maxAgeMs: defaultMaxAgeMs(intervalMs) + stepMs };
}

function openStackPlan({ openstack }: DatasourceSpec): SyncPlan {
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

  const intervalMs = millisecondsOf(syncInterval, ["openstack", "syncInterval"], maxIntervalHours);
  if (typeof intervalMs !== "number") return intervalMs;
  const minutes = openstack.nova?.deletedServersChangesSinceMinutes ?? 360;
  if (minutes < 0 || minutes > 10_000_000) {
    const path = ["openstack", "nova", "deletedServersChangesSinceMinutes"];
    return invalid(path, `must be from 0 to 10000000, not ${minutes}`);
  }
  const source = { service, table, secretRef, deletedWithinMs: minutes * 60_000 };
  return { kind: "openstack", source, intervalMs, maxAgeMs: defaultMaxAgeMs(intervalMs) };
}
