import { z } from "zod";
import type { Nova, NovaServer, NovaServerGroup } from "../../adapters/openstack/nova.ts";
import { ApiError } from "../../adapters/store/api-error.ts";
import { quote } from "../../core/problems.ts";

const listedServers = 20;

/** By its id, or else by its exact name. */
export async function findServer(nova: Nova, text: string, signal: AbortSignal) {
  const isId = z.guid().safeParse(text).success;
  const byId = isId ? await nova.server(text.toLowerCase(), signal) : undefined;
  if (byId || text.length > 255) return byId;
  // Nova hands the name to its database as a regular expression, and each escapes in its own way.
  const name = `^${text.replace(/[^\w\P{ASCII}-]/gu, ".")}$`;
  const named = (await nova.servers({ name }, signal)).filter((server) => server.name === text);
  const [first, second] = named;
  // Only a server that is fetched by itself comes with its group.
  if (!second) return first && nova.server(first.id, signal);
  const ids = named
    .slice(0, listedServers)
    .map(({ id, status, projectId }) => `${id} (${status}, project ${projectId})`);
  if (named.length > listedServers) ids.push(`and ${named.length - listedServers} more`);
  const message = `${named.length} servers are named ${quote(text)}; give an id: ${ids.join(", ")}`;
  throw new ApiError("Conflict", message);
}

const oneGroup = z.object({
  server_group: z.object({
    id: z.string(),
    policy: z.string(),
    rules: z.object({ max_server_per_host: z.coerce.number().optional() }).default({}),
    members: z.array(z.string()),
  }),
});

export type Group = Pick<NovaServerGroup, "id" | "policy" | "rules" | "members">;

export async function groupOf(
  nova: Nova,
  { id, groupIds }: NovaServer,
  signal: AbortSignal,
): Promise<Group | undefined> {
  // Before microversion 2.71 a server does not name its group.
  if (!groupIds) return (await nova.serverGroups(signal)).find((it) => it.members.includes(id));
  const [groupId] = groupIds;
  if (!groupId) return undefined;
  const path = `/os-server-groups/${encodeURIComponent(groupId)}`;
  return (await nova.api.find(oneGroup, { path, signal }))?.server_group;
}
