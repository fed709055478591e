import { decisionHeader } from "../../../src/features/placement/formats.ts";
import { aNovaRequest, novaObject, serverGroup } from "../../support/nova.ts";
import { Migrations } from "../../support/openstack-migrations.ts";
import { novaRoute, placementRoute } from "../../support/openstack-routes.ts";
import type { World } from "./world.ts";

const origin = "http://cloud.invalid";

export const cloudLogin = {
  authUrl: `${origin}/identity`,
  login: {
    kind: "password",
    user: { id: "admin" },
    password: "",
    scope: { system: { all: true } },
  },
};

const session = {
  status: 201,
  headers: { "x-subject-token": "token" },
  body: {
    token: {
      issued_at: "2030-01-01T00:00:00Z",
      expires_at: "2030-01-02T00:00:00Z",
      catalog: ["compute", "placement"].map((type) => ({
        type,
        endpoints: [{ interface: "public", url: `${origin}/${type}` }],
      })),
    },
  },
};

/**
 * Nova's API and scheduler. Unlike the real one it checks neither room nor groups, and puts a VM
 * only where Berth has claimed room for it. So whatever is overbooked, Berth has overbooked.
 */
export class Nova {
  /** The migrations that Berth has asked for, until their VM has arrived or they have failed. */
  readonly migrating = new Set();
  lastWriteAt = 0;
  readonly #world: World;
  readonly #migrations: Migrations;
  #requests = 0;

  constructor(world: World) {
    this.#world = world;
    this.#migrations = new Migrations(world.cloud);
    this.#migrations.before = (stage, migration) => this.#before(stage, migration);
  }

  answer({ method, url, body }) {
    const { cloud, clock, trace } = this.#world;
    const { pathname } = url;
    const cut = pathname.indexOf("/", 1);
    const [service, path] = [pathname.slice(1, cut), pathname.slice(cut)];
    if (service === "identity") return session;
    const call = { method, url, body, pageSize: 1000 };
    const reply =
      service === "placement"
        ? placementRoute(cloud, path, call)
        : (this.#migrations.route(path, call) ?? novaRoute(cloud, path, call));
    const status = reply.status ?? 200;
    if (method !== "GET") {
      this.lastWriteAt = clock.now;
      trace.tell(() => `Nova answers ${status} to ${method} ${path} ${JSON.stringify(body)}`);
      if (method === "DELETE" && status === 202) this.#aborted(path);
    }
    return { status, headers: {}, body: reply.body && JSON.parse(JSON.stringify(reply.body)) };
  }

  /** Where Berth has claimed room for the server, if it has within a few tries. */
  async schedule(server, hints = {}) {
    const { cloud, clock, journal } = this.#world;
    const requestId = `req-${++this.#requests}`;
    const isOffered = (it) => isOpen(it) && it !== server.host && it.zone === server.zone;
    for (let tries = 0; tries < 4 && server.status !== "DELETED"; tries++) {
      const offer = [...cloud.hosts.values()].filter(isOffered);
      if (offer.length === 0) return undefined;
      const reply = await this.#ask(server, offer, { requestId, hints });
      const [first] = reply?.json.hosts ?? [];
      if (reply && !first) return undefined;
      const entry = reply && journal.entries.get(reply.headers[decisionHeader]);
      if (reply && !entry) this.#world.fail("unjournalled answer", `${server.id} to ${first}`);
      if (entry?.decision.claim) return cloud.hosts.get(first);
      await clock.sleep(5000);
    }
    return undefined;
  }

  #aborted(path: string): void {
    this.#world.trace.count("migration aborted");
    for (const it of this.migrating) if (path.includes(it.server.id)) this.migrating.delete(it);
  }

  #ask(server, offer, { requestId, hints, ...more }) {
    const { cloud, berth } = this.#world;
    const { id, flavor, project, group, zone } = server;
    const peers = group?.members.map((it) => cloud.servers.get(it)).filter(isAlive);
    const spec = {
      ...{ project_id: project, availability_zone: zone, ...more },
      flavor: novaObject("Flavor", {
        ...{ name: flavor.original_name, vcpus: flavor.vcpus, memory_mb: flavor.ram },
        ...{ root_gb: flavor.disk, extra_specs: {} },
      }),
      instance_group:
        group &&
        serverGroup(group.id, group.policy, {
          members: peers.map((it) => it.id),
          hosts: [...new Set(peers.flatMap((it) => it.host?.name ?? []))],
        }),
    };
    const names = offer.map((it) => it.name);
    const request = aNovaRequest(names, { id, requestId, hints, spec });
    return berth.ask("POST", "/scheduler/nova/external", request);
  }

  /** Text fails the migration. */
  async #before(stage: string, migration) {
    const { clock, dice, trace, network, checker } = this.#world;
    const { server, source, target, type } = migration;
    if (stage === "listed") {
      this.migrating.add(migration);
      trace.note(type === "migration" ? "cold migration" : "live migration", server.id);
      checker.onMigration(migration);
    }
    const isStuck = stage === "moved" && network.meets("slow");
    await clock.sleep(isStuck ? 70_000 : dice.between(50, stage === "moved" ? 9000 : 1000));
    // An evacuation has overtaken the call. Nova now fails it, with no further stage.
    if (source === target) this.migrating.delete(migration);
    if (stage === "listed" || !this.migrating.has(migration)) return undefined;
    const isVetoed = stage === "scheduled" && (await this.#isVetoed(migration));
    const isBroken = !isAlive(server) || source.state === "down" || target.state === "down";
    const fails = isVetoed || isBroken || network.meets("migrationFails");
    if (fails || stage === "moved") this.migrating.delete(migration);
    if (fails) trace.note("migration failed", server.id);
    else if (stage === "moved") trace.note("migration done", `${server.id} to ${target.name}`);
    return fails ? "it could not be done" : undefined;
  }

  /** Without an answer from Berth it goes on, as Nova would: the move's hold has the room. */
  async #isVetoed({ server, target, type }) {
    if (!isOpen(target)) return true;
    const reply = await this.#ask(server, [target], {
      requestId: `req-${++this.#requests}`,
      hints: type === "migration" ? {} : { _nova_check_type: ["live_migrate"] },
      requested_destination: novaObject("Destination", { host: target.name, cell: {} }),
    });
    return reply?.json.hosts.length === 0;
  }
}

export const isOpen = ({ state, status }) => state === "up" && status === "enabled";

export const isAlive = ({ status }) => status !== "DELETED" && status !== "ERROR";
