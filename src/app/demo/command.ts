import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { isObject } from "../../core/json.ts";
import { Cleanup } from "../../runtime/cleanup.ts";
import { newCommand, type OutputOptions, show } from "../../runtime/cli/command.ts";
import { defaultServer } from "../../runtime/cli/connection.ts";
import { stopRequested } from "../../runtime/cli/signals.ts";
import { createLog } from "../../runtime/log.ts";
import { readSettings } from "../settings/sources.ts";
import { Tokens } from "../tokens.ts";
import { bustle } from "./bustle.ts";
import { demoFleet } from "./fleet.ts";
import { scenery } from "./scenery.ts";
import { SimulatedCloud } from "./simulated-cloud.ts";
import { startSimulatedPrometheus } from "./simulated-prometheus.ts";
import { nextSteps, tour } from "./tour.ts";

export function demoCommand(): Command {
  return newCommand("demo", "run the server over a simulated cloud", "berth demo")
    .option("--listen <addr:port>", "where to serve (default: 127.0.0.1:8080, or any free port)")
    .action(async (options: OutputOptions & { listen?: string }) => {
      const stopped = stopRequested();
      const cleanup = new Cleanup();
      try {
        const data = mkdtempSync(join(tmpdir(), "berth-demo-"));
        cleanup.add(() => rmSync(data, { recursive: true, force: true }));
        const cloud = new SimulatedCloud(demoFleet());
        const prometheus = await startSimulatedPrometheus(cloud.fleet);
        cleanup.add(prometheus.close);
        const server = await start(data, options.listen, cloud);
        cleanup.add(() => server.close());
        cleanup.add(() => cloud.stop());
        await server.ready;
        cloud.connect(server);
        const story = await tour(server, cloud, scenery(prometheus.url));
        cleanup.spawn((signal) => bustle(server, cloud, signal));
        const isDefault = server.url === defaultServer && !process.env.BERTH_SERVER;
        show(options, { url: server.url }, () => [
          ...story,
          ...nextSteps(invocation(), isDefault ? "" : ` --server ${server.url}`),
          "",
          `Serving on ${server.url}. Ctrl-C stops it, and nothing is kept.`,
          "Open that address for the console. From then on VMs come and go, and hosts are patched.",
        ]);
        await stopped;
      } finally {
        await cleanup.run();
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
