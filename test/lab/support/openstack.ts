import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { launch, temporaryFolder } from "../../support/berth.ts";
import { adminOf } from "./openstack-api.ts";
import {
  copyEmptyCloud,
  type Ini,
  password,
  python,
  pythonEnv,
  scripts,
  storage,
  writeIni,
} from "./openstack-setup.ts";
import { freePorts } from "./programs.ts";

export { faults, image } from "./openstack-api.ts";

type NovaOptions = {
  /** Enables the plugin, with this as its `[berth]` section: `url`, `token` and so on. */
  berth?: Record<string, unknown>;
  /** The most items on a page. */
  maxLimit?: number;
  /** Any other settings of nova.conf. */
  conf?: Ini;
};

type Options = NovaOptions & { hostCount?: number; tokenSeconds?: number };

export const filters = [
  "ComputeFilter",
  "ComputeCapabilitiesFilter",
  "ImagePropertiesFilter",
  "ServerGroupAntiAffinityFilter",
  "ServerGroupAffinityFilter",
  "NUMATopologyFilter",
].join(",");

const withPlugin = (berth: Record<string, unknown>) => ({
  filter_scheduler: {
    available_filters: ["nova.scheduler.filters.all_filters", "berth_nova.scheduler.BerthFilter"],
    enabled_filters: `${filters},BerthFilter`,
    weight_classes: "nova.scheduler.weights.all_weighers,berth_nova.scheduler.BerthWeigher",
  },
  // All of Nova shares one process here, and a burst can keep it from an answer for seconds.
  berth: { timeout: 30, ...berth },
});

const novaDefaults = (folder: string, port: number) => ({
  DEFAULT: {
    host: "lab-ctl",
    console_host: "lab-ctl",
    my_ip: "127.0.0.1",
    state_path: folder,
    enabled_apis: "osapi_compute",
    osapi_compute_listen: "127.0.0.1",
    osapi_compute_listen_port: port,
    compute_driver: "lab.LabDriver",
    initial_cpu_allocation_ratio: 4,
    initial_ram_allocation_ratio: 1,
  },
  wsgi: { api_paste_config: join(scripts, "api-paste.ini") },
  oslo_concurrency: { lock_path: folder },
  quota: { driver: "nova.quota.NoopQuotaDriver" },
  vnc: { enabled: false },
  filter_scheduler: { enabled_filters: filters },
});

/**
 * A real Keystone, Placement and Nova on free loopback ports, with no flavor or server yet.
 * Each host has 32 shared CPUs at a ratio of 4, 32 dedicated ones, 256 GiB and 2,000 GB of disk.
 * Allow the hook ten minutes, since the first call installs them. `cleanUp` ends it all.
 */
export async function startOpenStack({
  hostCount = 4,
  tokenSeconds = 3600,
  ...first
}: Options = {}) {
  const folder = temporaryFolder();
  await copyEmptyCloud(folder);
  const ports = await freePorts(6);
  const [identity, compute, placement, ...stubs] = ports.map((it) => `http://127.0.0.1:${it}`);
  const urls = { identity: `${identity}/v3`, compute: `${compute}/v2.1`, placement };
  const hosts = Array.from({ length: hostCount }, (_, at) => `node${`${at + 1}`.padStart(3, "0")}`);
  const admin = adminOf(urls);
  const auth = {
    auth_url: urls.identity,
    username: "admin",
    password,
    project_name: "admin",
    user_domain_id: "default",
    project_domain_id: "default",
  };
  const login = { auth_type: "password", ...auth };
  const keystone_authtoken = {
    ...login,
    www_authenticate_uri: urls.identity,
    interface: "public",
    service_token_roles_required: true,
  };
  const start = (args: string[], env = {}) =>
    launch(python, ["-u", ...args], { cwd: folder, env: { ...pythonEnv, ...env } });
  const listening = (port: number) => ["--host", "127.0.0.1", "--port", `${port}`];

  writeIni(join(folder, "keystone.conf"), storage.keystone, {
    token: { expiration: tokenSeconds },
    cache: { enabled: true, backend: "dogpile.cache.memory" },
  });
  writeIni(join(folder, "placement.conf"), storage.placement, { keystone_authtoken });
  await Promise.all([
    start(["/usr/bin/keystone-wsgi-public", ...listening(ports[0])], {
      OS_KEYSTONE_CONFIG_FILES: join(folder, "keystone.conf"),
    }).lineMatching(/^Available at/),
    start(["/usr/bin/placement-api", ...listening(ports[2])], {
      OS_PLACEMENT_CONFIG_DIR: folder,
    }).lineMatching(/^Available at/),
    start([join(scripts, "stubs.py"), ...ports.slice(3).map(String)]).lineMatching(/^stubs ready/),
  ]);
  const volumev3 = `${stubs[2]}/v3/%(project_id)s`;
  const catalog = { ...urls, image: stubs[0], network: stubs[1], volumev3 };
  for (const [type, url] of Object.entries(catalog)) {
    const { service } = await admin.keystone("POST", "/services", {
      service: { type, name: type },
    });
    const endpoint = { service_id: service.id, interface: "public", region_id: "RegionOne", url };
    await admin.keystone("POST", "/endpoints", { endpoint });
  }

  const runs: ReturnType<typeof launch>[] = [];
  async function startNova(changes: NovaOptions = {}) {
    const { berth, maxLimit, conf = {} } = { ...first, ...changes };
    writeIni(
      join(folder, "nova.conf"),
      storage.nova,
      novaDefaults(folder, ports[1]),
      { keystone_authtoken, placement: login, neutron: login, api: { max_limit: maxLimit } },
      berth ? withPlugin(berth) : {},
      conf,
    );
    const args = [join(scripts, "nova_all.py"), "--config-file", "nova.conf"];
    const nova = start(args, { LAB_HOSTS: hosts.join(",") });
    runs.push(nova);
    await nova.lineMatching(/^nova ready/);
  }
  const stopNova = async () => void (await runs.at(-1)?.stop("SIGKILL"));
  await startNova();

  const cloudsFile = join(folder, "clouds.yaml");
  const lab = { auth, region_name: "RegionOne", interface: "public" };
  writeFileSync(cloudsFile, stringify({ clouds: { lab } }));
  return {
    ...admin,
    ...{ urls, hosts, cloudsFile, stopNova, startNova },
    /** The cloud's name in `cloudsFile`, and the environment in which a client finds that file. */
    name: "lab",
    env: { OS_CLIENT_CONFIG_FILE: cloudsFile },
    releaseMigration: (server: string) => writeFileSync(join(folder, `go-${server}`), ""),
    novaLog: () => runs.flatMap((it) => it.lines),
    /** On the same port and with the same servers. `changes` replace the first options. */
    async restartNova(changes: NovaOptions = {}) {
      await stopNova();
      await startNova(changes);
    },
  };
}
