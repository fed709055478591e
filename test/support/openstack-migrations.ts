import { setTimeout as sleep } from "node:timers/promises";
import { fault } from "./openstack-routes.ts";

const actionNames = { "live-migration": "live-migration", migration: "migrate" };

/**
 * Nova's live and cold migration, with its traps: the 202 comes before the row, a server that has
 * not moved is ACTIVE again, and one that has is ACTIVE before its row completes.
 */
export class Migrations {
  /** `{ id, type, target }` for each call that got a 202. */
  accepted = [];
  /**
   * Awaited before each stage of a migration: `listed`, `scheduled`, `moved`, `completed`. Text
   * that it returns makes `scheduled` a veto, and `moved` a rollback.
   */
  before = (_stage, _migration) => sleep(10);
  #state;
  #actions = [];
  #rollBacks = new Map();

  constructor(state) {
    this.#state = state;
  }

  /** Undefined for a call that is not about migrating. */
  route(path, { method, body }) {
    const [, id, part, item] = /^\/servers\/([^/]+)\/([^/]+)(?:\/(.+))?$/.exec(path) ?? [];
    if (!part) return undefined;
    const server = this.#state.servers.get(id);
    if (!server || server.status === "DELETED") return fault(404, "It could not be found.");
    if (part === "migrations" && method === "DELETE") return this.#abort(Number(item));
    if (part === "os-instance-actions") {
      const instanceActions = this.#actions.filter((it) => it.instance_uuid === id);
      const instanceAction = instanceActions.find((it) => it.request_id === item);
      return { body: item ? { instanceAction } : { instanceActions } };
    }
    if ("confirmResize" in body) return this.#confirm(server);
    if (body.migrate) return this.#accept(server, "migration", body.migrate.host);
    const live = body["os-migrateLive"];
    if (!("host" in live && "block_migration" in live)) return fault(400, "Invalid input");
    return this.#accept(server, "live-migration", live.host);
  }

  #accept(server, type, name) {
    const target = [...this.#state.hosts.values()].find((host) => host.name === name);
    if (!target) return fault(400, `Compute host ${name} could not be found.`);
    const isLive = type === "live-migration";
    const { status, taskState } = server;
    if (taskState || !["ACTIVE", isLive ? "PAUSED" : "SHUTOFF"].includes(status)) {
      return fault(409, `Cannot migrate instance ${server.id} while it is ${taskState ?? status}`);
    }
    this.accepted.push({ id: server.id, type, target: name });
    const request_id = `req-${this.accepted.length}`;
    const action = { instance_uuid: server.id, action: actionNames[type], request_id, events: [] };
    this.#actions.unshift(action);
    const busy = isLive ? ["MIGRATING", "migrating"] : ["RESIZE", "resize_prep"];
    this.#state.change(server, { status: busy[0], taskState: busy[1] });
    void this.#run({ server, type, source: server.host, target, status, action });
    return { status: 202, headers: { "x-openstack-request-id": request_id } };
  }

  async #run(migration) {
    const state = this.#state;
    const { server, type, source, target, status, action } = migration;
    await this.before("listed", migration);
    const row = state.addMigration(server, { migration_type: type });
    const fail = (ending) => {
      state.change(row, { status: ending });
      if (server.status !== "DELETED") state.change(server, { status, taskState: null });
    };
    const veto = target === source ? "same host" : await this.before("scheduled", migration);
    if (typeof veto === "string") {
      action.events.push({ event: "conductor_migrate_server", result: "Error", details: veto });
      return fail("error");
    }

    const { resources } = source.provider.allocations[server.id];
    state.release(source.provider, server.id);
    state.allocate(source.provider, row.uuid, resources);
    state.allocate(target.provider, server.id, resources);
    const isLive = type === "live-migration";
    state.change(row, { status: isLive ? "running" : "migrating", dest_compute: target.name });
    const rollBack = (ending) => {
      this.#rollBacks.delete(row.id);
      state.release(target.provider, server.id);
      state.release(source.provider, row.uuid);
      if (server.status !== "DELETED") state.allocate(source.provider, server.id, resources);
      fail(ending);
    };
    if (isLive) this.#rollBacks.set(row.id, rollBack);
    const failure = await this.before("moved", migration);
    if (row.status === "cancelled") return;
    if (typeof failure === "string") return rollBack(isLive ? "failed" : "error");

    this.#rollBacks.delete(row.id);
    const arrived = { host: target, taskState: null, status: isLive ? status : "VERIFY_RESIZE" };
    state.change(server, { ...arrived, unconfirmed: isLive ? undefined : { row, source, status } });
    if (!isLive) return state.change(row, { status: "finished" });
    await this.before("completed", migration);
    state.release(source.provider, row.uuid);
    state.change(row, { status: "completed" });
  }

  #confirm(server) {
    if (!server.unconfirmed) return fault(409, "Cannot 'confirmResize' an instance that is active");
    const { row, source, status } = server.unconfirmed;
    this.#state.release(source.provider, row.uuid);
    this.#state.change(row, { status: "confirmed" });
    this.#state.change(server, { status, unconfirmed: undefined });
    return { status: 204 };
  }

  #abort(id) {
    const rollBack = this.#rollBacks.get(id);
    if (!rollBack) return fault(400, "The migration is in a state that cannot be aborted.");
    rollBack("cancelled");
    return { status: 202 };
  }
}
