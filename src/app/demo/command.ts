import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { isObject } from "../../core/json.ts";
import { newCommand, type OutputOptions, show } from "../../runtime/cli/command.ts";
import { defaultServer } from "../../runtime/cli/connection.ts";
import { stopRequested } from "../../runtime/cli/signals.ts";
import { createLog } from "../../runtime/log.ts";
import { readSettings } from "../settings-sources.ts";
import { Tokens } from "../tokens.ts";
import { demoFleet } from "./fleet.ts";
import { SimulatedCloud } from "./simulated-cloud.ts";
import { nextSteps, tour } from "./tour.ts";

export function demoCommand(): Command {
  return newCommand("demo", "run the server over a simulated cloud", "berth demo")
    .option("--listen <addr:port>", "where to serve (default: 127.0.0.1:8080, or any free port)")
    .action(async (options: OutputOptions & { listen?: string }) => {
      const stopped = stopRequested();
      const data = mkdtempSync(join(tmpdir(), "berth-demo-"));
      try {
        const cloud = new SimulatedCloud(demoFleet());
        const server = await start(data, options.listen, cloud);
        try {
          await server.ready;
          cloud.connect(server);
          const story = await tour(server, cloud);
          const isDefault = server.url === defaultServer && !process.env.BERTH_SERVER;
          show(options, { url: server.url }, () => [
            ...story,
            ...nextSteps(invocation(), isDefault ? "" : ` --server ${server.url}`),
            "",
            `Serving on ${server.url}. Ctrl-C stops it, and nothing is kept.`,
          ]);
          await stopped;
        } finally {
          cloud.stop();
          await server.close();
        }
      } finally {
        rmSync(data, { recursive: true, force: true });
      }
    });
}

async function start(data: string, listen: string | undefined, cloud: SimulatedCloud) {
  const { startServer } = await import("../server.ts");
  const settings = { data, allowMoves: true, cloudPollSeconds: 0.25 };
  const on = (listen: string | undefined) =>
    startServer(readSettings({ ...settings, listen }, {}), new Tokens(), createLog("warn"), cloud);
  return on(listen).catch((error: unknown) => {
    const isTaken = isObject(error) && isObject(error.cause) && error.cause.code === "EADDRINUSE";
    if (listen || !isTaken) throw error;
    return on("127.0.0.1:0");
  });
}

/** How to run this very program from any folder. */
function invocation(): string {
  const script = process.argv[1] ?? "";
  const isInstalled = !script.endsWith(".js") && !process.env.npm_command;
  if (isInstalled) return "berth";
  return /^[\w./-]+$/.test(script) ? `node ${script}` : `node '${script.replaceAll("'", "'\\''")}'`;
}
