import type { Command } from "commander";
import type { ApiClient } from "../../adapters/kubernetes/client.ts";
import type { Addendum } from "../../runtime/cli/addendum.ts";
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

export function explainCommand<Flags>(addendum: Addendum<Flags>): Command {
  const command = clientCommand(
    "explain",
    "say why a workload went where it did, or why it was refused and what would help",
    "berth explain web-1",
    "berth explain web-1 --host node-3",
  )
    .argument(
      "<id>",
      "of a decision, a workload or a request; a pod's namespace/name; a server's name in Nova",
    )
    .option("--host <name>", "say why this host was or was not chosen");
  for (const option of addendum.options()) command.addOption(option);
  return command.action(async (id: string, options: ClientOptions & Flags & { host?: string }) => {
    const client = connect(options);
    const decision = await fetchExplained(client, id, options.host);
    const added = await addendum.add(client, decision, options);
    const lines = () => [...account(decision), ...(added?.lines ?? [])];
    show(options, { ...decision, ...added?.json }, lines);
  });
}
