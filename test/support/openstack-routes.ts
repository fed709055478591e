const zoned = (ms) => new Date(ms).toISOString().replace(/\.\d+/, "");
const unzoned = (ms) => new Date(ms).toISOString().replace("Z", "000");

export const fault = (status, message) => ({ status, body: { fault: { code: status, message } } });

function serverBody(server) {
  return {
    id: server.id,
    name: server.name,
    status: server.status,
    tenant_id: server.project,
    user_id: "user-a",
    metadata: server.metadata ?? {},
    image: server.image ? { id: server.image } : "",
    flavor: server.flavor,
    fault: server.fault && { code: 500, message: server.fault },
    created: zoned(server.createdAt),
    updated: zoned(server.updatedAt),
    addresses: {},
    links: [{ rel: "self", href: `http://nova.invalid/v2.1/servers/${server.id}` }],
    "OS-EXT-AZ:availability_zone": server.host?.zone ?? "",
    "OS-EXT-SRV-ATTR:host": server.host?.name ?? null,
    "OS-EXT-SRV-ATTR:hypervisor_hostname": server.host?.node ?? null,
    "OS-EXT-SRV-ATTR:instance_name": `instance-${server.serial.toString(16).padStart(8, "0")}`,
    "OS-EXT-STS:task_state": server.taskState,
    "OS-EXT-STS:vm_state": server.status.toLowerCase(),
    "os-extended-volumes:volumes_attached": [],
  };
}

const hypervisorBody = ({ provider, node, name, type, state, status, ...host }) => ({
  id: provider.uuid,
  hypervisor_hostname: node,
  hypervisor_type: type,
  hypervisor_version: host.version ?? 7002000,
  state,
  status,
  service: { id: `service-${name}`, host: name, disabled_reason: host.disabled_reason },
  cpu_info: host.cpu_info ?? { arch: "x86_64", model: "Nehalem", vendor: "Intel", features: [] },
});

const migrationBody = ({ createdAt, updatedAt, ...migration }) => ({
  ...migration,
  created_at: unzoned(createdAt),
  updated_at: unzoned(updatedAt),
});

/** A full page always has a link, and it names another host, as behind a proxy. */
export function paged(key, rows, { url, pageSize }, { idOf = (it) => it.id, show, keep } = {}) {
  const limit = Math.min(Number(url.searchParams.get("limit") ?? pageSize), pageSize);
  const marker = url.searchParams.get("marker");
  const start = marker ? rows.findIndex((row) => idOf(row) === marker) + 1 : 0;
  if (marker && start === 0) return fault(400, `marker [${marker}] not found`);
  const page = [];
  for (let at = start; at < rows.length && page.length < limit; at++) {
    if (!keep || keep(rows[at])) page.push(rows[at]);
  }
  const body = { [key]: show ? page.map(show) : page };
  if (page.length < limit) return { body };
  const next = new URL(url.pathname + url.search, "http://nova.invalid");
  next.searchParams.set("marker", idOf(page.at(-1)));
  return { body: { ...body, [`${key}_links`]: [{ rel: "next", href: next.href }] } };
}

export function novaRoute(state, path, call) {
  const query = Object.fromEntries(call.url.searchParams);
  const since = query["changes-since"] && Date.parse(query["changes-since"]);
  const hosts = () => [...state.hosts.values()];
  switch (path) {
    case "/servers/detail": {
      const keep = (it) =>
        (query.all_tenants || it.project === "admin") &&
        (since ? it.updatedAt >= since : (it.status === "DELETED") === "deleted" in query) &&
        (!query.host || it.host?.name === query.host) &&
        (!query.name || new RegExp(query.name).test(it.name));
      return paged("servers", [...state.servers.values()], call, { keep, show: serverBody });
    }
    case "/os-hypervisors/detail": {
      const idOf = (host) => host.provider.uuid;
      return paged("hypervisors", hosts(), call, { idOf, show: hypervisorBody });
    }
    case "/os-migrations": {
      const keep = (it) =>
        (!since || it.updatedAt >= since) &&
        ["instance_uuid", "status"].every((key) => !query[key] || it[key] === query[key]);
      const options = { idOf: (it) => it.uuid, keep, show: migrationBody };
      return paged("migrations", state.migrations, call, options);
    }
    case "/flavors/detail":
      return paged("flavors", state.flavors, call);
    case "/os-aggregates":
      return { body: { aggregates: state.aggregates } };
    case "/os-services": {
      const services = hosts().map(({ name, zone, status, state, disabled_reason, ...host }) => [
        name,
        {
          ...{ id: `service-${name}`, binary: "nova-compute", host: name, zone, status, state },
          ...{
            disabled_reason,
            forced_down: host.forced_down ?? false,
            updated_at: host.updated_at,
          },
        },
      ]);
      return { body: { services: [...new Map(services).values()] } };
    }
    case "/os-server-groups": {
      const offset = Number(query.offset ?? 0);
      return { body: { server_groups: state.groups.slice(offset, offset + call.pageSize) } };
    }
    default: {
      if (call.method === "PUT" && path.startsWith("/os-services/")) {
        const { status, disabled_reason = null } = call.body;
        const own = hosts().filter(({ name }) => path === `/os-services/service-${name}`);
        for (const host of own) Object.assign(host, { status, disabled_reason });
        return own[0] ? { body: { service: { status } } } : fault(404, "It could not be found.");
      }
      const group = state.groups.find(({ id }) => path === `/os-server-groups/${id}`);
      if (group) return { body: { server_group: group } };
      const server = state.servers.get(/^\/servers\/([^/]+)$/.exec(path)?.[1]);
      if (!server || server.status === "DELETED") return fault(404, "It could not be found.");
      const groups = state.groups.filter((group) => group.members.includes(server.id));
      return {
        body: { server: { ...serverBody(server), server_groups: groups.map((it) => it.id) } },
      };
    }
  }
}

const rootOf = (provider) => (provider.parent ? rootOf(provider.parent) : provider);

function usagesOf({ inventories, allocations }) {
  const usages = Object.fromEntries(Object.keys(inventories).map((name) => [name, 0]));
  for (const { resources } of Object.values(allocations)) {
    for (const name in resources) usages[name] += resources[name];
  }
  return usages;
}

/** Each tree whose root takes the whole request. Shared pools and child providers give nothing. */
function candidatesOf(state, query) {
  const wanted = query
    .get("resources")
    .split(",")
    .map((it) => it.split(":"));
  const resources = Object.fromEntries(wanted.map(([name, amount]) => [name, Number(amount)]));
  const traits = query.get("required")?.split(",") ?? [];
  const body = { allocation_requests: [], provider_summaries: {} };
  for (const provider of state.providers.values()) {
    const usages = usagesOf(provider);
    const room = {};
    for (const [name, it] of Object.entries(provider.inventories)) {
      const capacity = Math.floor((it.total - it.reserved) * it.allocation_ratio);
      room[name] = { capacity, used: usages[name] };
    }
    const takes = ([name, amount]) =>
      amount <= provider.inventories[name]?.max_unit &&
      room[name].used + amount <= room[name].capacity;
    const meets = (trait) =>
      provider.traits.includes(trait.replace("!", "")) !== (trait[0] === "!");
    if (provider.parent || !Object.entries(resources).every(takes) || !traits.every(meets))
      continue;
    body.allocation_requests.push({ allocations: { [provider.uuid]: { resources } } });
    body.provider_summaries[provider.uuid] = { resources: room, root_provider_uuid: provider.uuid };
  }
  return body;
}

export function placementRoute(state, path, { url }) {
  if (path === "/allocation_candidates") return { body: candidatesOf(state, url.searchParams) };
  const error = (status, detail) => ({ status, body: { errors: [{ status, detail }] } });
  if (path === "/resource_providers") {
    if (url.searchParams.has("limit")) return error(400, "Invalid query string parameters");
    const resource_providers = [...state.providers.values()].map((provider) => ({
      uuid: provider.uuid,
      name: provider.name,
      generation: provider.generation,
      parent_provider_uuid: provider.parent?.uuid ?? null,
      root_provider_uuid: rootOf(provider).uuid,
    }));
    return { body: { resource_providers } };
  }
  const [, uuid, part] = /^\/resource_providers\/([^/]+)\/(\w+)$/.exec(path) ?? [];
  const provider = state.providers.get(uuid);
  const value = provider && (part === "usages" ? usagesOf(provider) : provider[part]);
  if (!value) return error(404, "The resource could not be found.");
  return { body: { [part]: value, resource_provider_generation: provider.generation } };
}
