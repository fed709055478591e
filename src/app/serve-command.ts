import type { Command } from "commander";
import { readText } from "../adapters/files.ts";
import type { JsonObject } from "../core/json.ts";
import { newCommand } from "../runtime/cli/command.ts";
import { stopRequested } from "../runtime/cli/signals.ts";
import { createLog } from "../runtime/log.ts";
import { version } from "../runtime/version.ts";
import { readSettings, withSettingFlags } from "./settings/sources.ts";
import { Tokens } from "./tokens.ts";

export function serveCommand(): Command {
  const command = newCommand(
    "serve",
    "run the server",
    "berth serve --data ./berth-data",
    "berth serve --listen 0.0.0.0:8080 --token-file tokens --scheduler-allow 10.0.0.0/24",
  );
  return withSettingFlags(command).action(async (options: JsonObject) => {
    const warnings: string[] = [];
    const settings = readSettings(options, process.env, (text) => warnings.push(text));
    const tokens = new Tokens();
    if (settings.tokenFile) tokens.read(readText(settings.tokenFile), settings.tokenFile);
    else if (process.env.BERTH_TOKEN) tokens.read(process.env.BERTH_TOKEN, "BERTH_TOKEN");
    const log = createLog(settings.logLevel);
    for (const warning of warnings) log.warn(warning);
    const stopped = stopRequested();
    // Loaded here, so that the other commands start without it.
    const { startServer } = await import("./server.ts");
    const server = await startServer(settings, tokens, log);
    try {
      log.info({ url: server.url, version }, "listening");
      if (!(await Promise.race([server.ready, stopped]))) {
        log.info({ hosts: server.vms.ledger.hostCount }, "ready");
      }
      log.info({ signal: await stopped }, "stopping");
    } finally {
      await server.close();
    }
  });
}
