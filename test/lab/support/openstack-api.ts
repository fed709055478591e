import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { clientOf, eventually } from "../../support/berth.ts";
import { password } from "./openstack-setup.ts";

export type Urls = Record<"identity" | "compute" | "placement", string>;

const versions = { identity: "identity 3", compute: "compute 2.87", placement: "placement 1.39" };

export const image = "0c5f1b6e-3a57-4f0b-9a41-6d2f8e7c1a90";

/** A server's `metadata` that makes the lab's hypervisor misbehave. */
export const faults = {
  /** On the named hosts, so that Nova tries an alternate. With none named, it ends in ERROR. */
  buildFails: (...hosts: string[]) => ({ lab_build_fail: hosts.join(",") || "all" }),
  buildTakes: (seconds: number) => ({ lab_build_seconds: `${seconds}` }),
  /** On the way to the named hosts, or to any. */
  migrationRollsBack: (...hosts: string[]) => ({ lab_migrate_fail: hosts.join(",") || "all" }),
  /** Until `releaseMigration`. */
  migrationWaits: () => ({ lab_migrate_waits: "1" }),
  migrationTakes: (seconds: number) => ({ lab_migrate_seconds: `${seconds}` }),
};

/** The cloud as its admin sees it, working in one project. */
export function adminOf(urls: Urls, project = "admin") {
  let token = "";

  async function logIn() {
    const admin = { name: "admin", domain: { id: "default" } };
    const identity = { methods: ["password"], password: { user: { ...admin, password } } };
    const auth = { identity, scope: { project: { ...admin, name: project } } };
    const answer = await clientOf(urls.identity).call("POST", "/auth/tokens", { auth });
    if (answer.status !== 201) throw new Error(`no login: ${JSON.stringify(answer.body)}`);
    token = answer.headers.get("x-subject-token") ?? "";
  }

  /** Gives the status, headers and body, whatever they are. */
  async function call(service: keyof Urls, method: string, path: string, body?: unknown) {
    const send = () =>
      clientOf(urls[service]).call(method, path, body, {
        "x-auth-token": token,
        "openstack-api-version": versions[service],
        // The services close idle connections without warning.
        connection: "close",
      });
    if (!token) await logIn();
    const answer = await send();
    return answer.status === 401 ? logIn().then(send) : answer;
  }

  const succeeding =
    (service: keyof Urls) => async (method: string, path: string, body?: unknown) => {
      const answer = await call(service, method, path, body);
      if (answer.status < 300) return answer.body;
      throw new Error(`${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`);
    };
  const nova = succeeding("compute");

  /** Gives its id. */
  async function flavor({ vcpus = 2, ram = 4096, disk = 20, extraSpecs = {}, ...more } = {}) {
    const id = randomUUID();
    await nova("POST", "/flavors", { flavor: { id, name: id, vcpus, ram, disk, ...more } });
    if (Object.keys(extraSpecs).length > 0) {
      await nova("POST", `/flavors/${id}/os-extra_specs`, { extra_specs: extraSpecs });
    }
    return id;
  }

  /** Nova's record, with its host under `host`. */
  async function server(id: string) {
    const found = (await nova("GET", `/servers/${id}`)).server;
    return { ...found, host: found["OS-EXT-SRV-ATTR:host"] };
  }

  /** The server once nothing is under way, which may be in ERROR. */
  const settled = (id: string) =>
    eventually(async () => {
      // Each look takes time from the process that does the work.
      await sleep(200);
      const found = await server(id);
      return found.status !== "BUILD" && !found["OS-EXT-STS:task_state"] ? found : undefined;
    }, 90_000);

  /** Gives the id without waiting. Other keys than `hints` go into Nova's `server`. */
  async function create(flavorRef: string, { hints = {}, ...more } = {}): Promise<string> {
    const server = { name: "vm", flavorRef, imageRef: image, networks: "none", ...more };
    return (await nova("POST", "/servers", { server, "os:scheduler_hints": hints })).server.id;
  }

  /** Runs an action such as `{ resize: { flavorRef } }`, and waits for the server to settle. */
  async function act(id: string, action: unknown) {
    await nova("POST", `/servers/${id}/action`, action);
    return settled(id);
  }

  async function remove(id: string) {
    await nova("DELETE", `/servers/${id}`);
    await eventually(async () => (await call("compute", "GET", `/servers/${id}`)).status === 404);
  }

  return {
    ...{ call, nova, placement: succeeding("placement"), keystone: succeeding("identity") },
    ...{ flavor, server, settled, create, act, remove },
    boot: async (flavorRef: string, more = {}) => settled(await create(flavorRef, more)),
    liveMigrate: (id: string, host: string | null = null) =>
      act(id, { "os-migrateLive": { host, block_migration: "auto" } }),
  };
}
