import { eventually } from "./berth.ts";
import { password } from "./openstack-double.ts";
import { fault } from "./openstack-routes.ts";

/** Adds Keystone's lists, Limes, Cinder and Manila to a double, and gives what they serve. */
export function addServices(double) {
  const held = {
    domains: [{ id: "default", name: "Default", enabled: true }],
    projects: ["project-a", "project-b"].map((id) => ({ id, name: id, domain_id: "default" })),
    /** By project. Limes answers 404 for one that it has not discovered. */
    commitments: {
      "project-a": [
        {
          ...{ id: 1, service_type: "compute", resource_name: "ram", availability_zone: "az-a" },
          ...{ amount: 4096, unit: "MiB", duration: "1 year", created_at: 1_700_000_000 },
        },
      ],
    },
    volumePools: [
      {
        name: "a@lvm#thin",
        capabilities: {
          ...{ total_capacity_gb: 1024, free_capacity_gb: "infinite" },
          ...{ max_over_subscription_ratio: "20.0", location_info: "driver:private" },
        },
      },
    ],
    sharePools: [
      {
        ...{ name: "a@generic#one", host: "a", backend: "generic", pool: "one" },
        capabilities: { total_capacity_gb: "unknown", free_capacity_gb: "unknown" },
      },
    ],
  };
  const notFound = fault(404, "It could not be found.");
  Object.assign(double.services, {
    identity(path) {
      const [, key] = /^\/v3\/(domains|projects)$/.exec(path) ?? [];
      return key ? { body: { [key]: held[key], links: { next: null } } } : notFound;
    },
    resources(path) {
      const [, project] = /^\/v1\/domains\/default\/projects\/(.+)\/commitments$/.exec(path) ?? [];
      const commitments = held.commitments[project];
      return commitments ? { body: { commitments } } : notFound;
    },
    volumev3(path, { url }) {
      if (path !== "/scheduler-stats/get_pools") return notFound;
      const isDetailed = url.searchParams.get("detail") === "true";
      return {
        body: { pools: held.volumePools.map((it) => (isDetailed ? it : { name: it.name })) },
      };
    },
    sharev2(path, { headers }) {
      if (!headers["x-openstack-manila-api-version"]) return fault(400, "It has no version.");
      const isKnown = path === "/scheduler-stats/pools/detail";
      return isKnown ? { body: { pools: held.sharePools } } : notFound;
    },
  });
  return held;
}

export function aKeystoneSecret(url: string, { name = "keystone", ...keys } = {}) {
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name, namespace: "default" },
    stringData: {
      ...{ url, availability: "public", username: "admin", password, projectName: "admin" },
      ...{ userDomainName: "Default", projectDomainName: "Default", ...keys },
    },
  };
}

export function aDatasource(name: string, service: string, type: string, more = {}) {
  const secretRef = { name: "keystone", namespace: "default" };
  return {
    apiVersion: "cortex.cloud/v1alpha1",
    kind: "Datasource",
    metadata: { name },
    spec: {
      schedulingDomain: "nova",
      type: "openstack",
      openstack: { type: service, [service]: { type }, secretRef, ...more },
    },
  };
}

/** Waits until a Datasource's Ready condition gives this reason for its present spec. */
export function statusWhen(berth, name: string, reason = "OpenStackDatasourceSynced") {
  return eventually(async () => {
    const { metadata, status } = await berth.get(`/apis/cortex.cloud/v1alpha1/datasources/${name}`);
    const ready = status?.conditions?.[0];
    const isIt = ready?.reason === reason && ready.observedGeneration === metadata.generation;
    if (isIt) return { ...status, ready };
    throw new Error(`${name} is not ${reason}: ${JSON.stringify(ready)}`);
  });
}

export const rowsOf = async (berth, name: string) =>
  (await berth.get(`/v1/datasources/${name}/rows`)).items;
