import { z } from "zod";
import type { Nova, NovaMigration, NovaServer } from "../../adapters/openstack/nova.ts";
import type { Call } from "../../adapters/openstack/service.ts";
import { OpenStackError } from "../../adapters/openstack/transport.ts";
import type { Manner } from "../../core/domains/vms/moving/appraisal.ts";
import type { Guest, Migration, MoveCloud, Refusal } from "./cloud.ts";

const guestStates = new Map<string, Guest["state"]>([
  ["ACTIVE", "running"],
  ["PAUSED", "running"],
  ["SHUTOFF", "stopped"],
  ["BUILD", "busy"],
  ["VERIFY_RESIZE", "busy"],
]);

const migrationStates = new Map<string, Migration["state"]>([
  ["finished", "unconfirmed"],
  ["completed", "done"],
  ["confirmed", "done"],
  ["done", "done"],
  ["error", "failed"],
  ["failed", "failed"],
  ["cancelled", "failed"],
  ["reverted", "failed"],
]);

const methods = new Map<string | undefined, Manner>([
  ["live-migration", "live"],
  ["migration", "cold"],
]);

const actionNames = { live: "live-migration", cold: "migrate" };

const actions = z.object({
  instanceActions: z.array(z.object({ action: z.string(), request_id: z.string() })),
});
const actionEvents = z.object({
  instanceAction: z.object({ events: z.array(z.object({ details: z.string().nullish() })) }),
});

const pathOf = (vm: string) => `/servers/${encodeURIComponent(vm)}`;

/** Moves servers through Nova's API. */
export function novaCloud(nova: Nova): MoveCloud {
  async function write(call: Call): Promise<Refusal | undefined> {
    try {
      await nova.api.call(call);
      return undefined;
    } catch (error) {
      // Only a 4xx says that nothing was done.
      if (!(error instanceof OpenStackError) || (error.status ?? 500) >= 500) throw error;
      return { cause: error.message, isPassing: error.status === 409 || error.status === 429 };
    }
  }
  const act = (vm: string, body: unknown, signal: AbortSignal) =>
    write({ method: "POST", path: `${pathOf(vm)}/action`, body, signal });

  async function causeOf(vm: string, method: Manner, signal: AbortSignal) {
    const path = `${pathOf(vm)}/os-instance-actions`;
    const { instanceActions } = await nova.api.get(actions, { path, signal });
    const newest = instanceActions.find(({ action }) => action === actionNames[method]);
    if (!newest) return undefined;
    const call = { path: `${path}/${encodeURIComponent(newest.request_id)}`, signal };
    const { events } = (await nova.api.get(actionEvents, call)).instanceAction;
    const details = events.find((event) => event.details)?.details;
    return details?.replace(/\s+/g, " ").trim().slice(0, 300);
  }

  return {
    async look(vm, signal) {
      const rows = await nova.migrations({ instance_uuid: vm }, signal);
      const server = await nova.server(vm, signal);
      return { guest: server && guestOf(server), migrations: rows.map(migrationOf) };
    },
    async movedWithin(ms, signal) {
      const query = { "changes-since": new Date(nova.api.now() - ms).toISOString() };
      return new Set((await nova.migrations(query, signal)).map((row) => row.instance_uuid));
    },
    migrate(vm, method, host, signal) {
      const live = { "os-migrateLive": { host, block_migration: "auto" } };
      return act(vm, method === "live" ? live : { migrate: { host } }, signal);
    },
    confirm: (vm, signal) => act(vm, { confirmResize: null }, signal),
    async abort(vm, { id }, signal) {
      await write({ method: "DELETE", path: `${pathOf(vm)}/migrations/${id}`, signal });
    },
    causeOf: async (vm, { method }, signal) =>
      method && causeOf(vm, method, signal).catch(() => undefined),
  };
}

function guestOf({ id, host, status, taskState }: NovaServer): Guest | undefined {
  if (status === "UNKNOWN") throw new Error(`Nova has no details of ${id}: its cell is down`);
  if (status === "DELETED") return undefined;
  if (taskState) return { host, state: "busy", status: `${status} (${taskState})` };
  return { host, state: guestStates.get(status) ?? "unfit", status };
}

function migrationOf(row: NovaMigration): Migration {
  return {
    id: String(row.id),
    method: methods.get(row.migration_type),
    source: row.source_compute,
    target: row.dest_compute,
    state: migrationStates.get(row.status) ?? "running",
    status: row.status,
    createdAt: row.created_at,
  };
}
