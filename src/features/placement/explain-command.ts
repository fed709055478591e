import type { Command } from "commander";
import type { ApiClient } from "../../adapters/kubernetes/client.ts";
import { show } from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { account } from "./account.ts";
import { type Explained, explained } from "./formats.ts";

export async function fetchExplained(
  client: ApiClient,
  id: string,
  host?: string,
): Promise<Explained> {
  const path = `/v1/decisions/${encodeURIComponent(id)}`;
  return explained.parse(await client.json({ path, query: { host } }));
}

export function explainCommand(): Command {
  return clientCommand(
    "explain",
    "say why a workload went where it did, or was refused",
    "berth explain web-1",
    "berth explain web-1 --host node-3",
  )
    .argument(
      "<id>",
      "of a decision, a workload or a request; a pod's namespace/name; a server's name in Nova",
    )
    .option("--host <name>", "say why this host was or was not chosen")
    .action(async (id: string, options: ClientOptions & { host?: string }) => {
      const decision = await fetchExplained(connect(options), id, options.host);
      show(options, decision, () => account(decision));
    });
}
