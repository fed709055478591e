import type { Command } from "commander";
import { show } from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { releaseAnswer } from "./formats.ts";

export function releaseCommand(): Command {
  return clientCommand("release", "give back the room that a claim holds", "berth release web-1")
    .argument("<id>", "the workload's id")
    .action(async (id: string, options: ClientOptions) => {
      const path = `/v1/placements/${encodeURIComponent(id)}`;
      const released = releaseAnswer.parse(await connect(options).json({ method: "DELETE", path }));
      show(options, released, () => [`Released the claim of ${id} on ${released.host}.`]);
    });
}
