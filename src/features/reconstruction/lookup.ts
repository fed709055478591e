import { z } from "zod";
import type { Nova } from "../../adapters/openstack/nova.ts";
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
