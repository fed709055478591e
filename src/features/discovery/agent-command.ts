import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { stopRequested } from "../../runtime/cli/signals.ts";
import { createLog, logLevels } from "../../runtime/log.ts";
import { leaseSeconds } from "./heartbeat.ts";
import {
  filled,
  type HostOptions,
  hostSettingsOf,
  setting,
  withHostOptions,
} from "./host-options.ts";

type Options = ClientOptions &
  HostOptions &
  Readonly<{
    namespace: string;
    pollSeconds: number;
    heartbeatSeconds: number;
    logLevel: (typeof logLevels)[number];
  }>;

const secondsUpTo = (limit: number) => (text: string) => {
  if (Number(text) >= 0.1 && Number(text) <= limit) return Number(text);
  throw new Error(`must be a number of seconds from 0.1 to ${limit}`);
};

/** V8 would answer each pass's garbage with a larger heap, in memory that is meant for guests. */
function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--optimize-for-size");
}

export function agentCommand(): Command {
  const command = clientCommand(
    "agent",
    "keep this host's Hypervisor up to date, from libvirt",
    "berth agent --server https://berth.example:8080 --token-file token --reserve memory=4Gi",
  );
  return withHostOptions(command)
    .addOption(setting("--namespace <name>", "of the heartbeat's Lease", filled).default("berth"))
    .addOption(
      setting(
        "--poll-seconds <seconds>",
        "between readings, for changes that give no event",
        secondsUpTo(3600),
      ).default(30),
    )
    .addOption(
      setting(
        "--heartbeat-seconds <seconds>",
        "between renewals of the Lease",
        secondsUpTo(leaseSeconds / 2),
      ).default(30),
    )
    .addOption(setting("--log-level <level>", "how much to log").choices(logLevels).default("info"))
    .action(async (options: Options) => {
      const { name, zone, hostRoot, namespace, pollSeconds, heartbeatSeconds } = options;
      const settings = {
        ...{ ...hostSettingsOf(options), name, zone, hostRoot, namespace },
        ...{ pollMs: pollSeconds * 1000, heartbeatMs: heartbeatSeconds * 1000 },
      };
      const store = new RemoteStore(connect(options));
      const stopped = stopRequested();
      keepHeapSmall();
      // Loaded here, so that the other commands start without them.
      const { LibvirtLink } = await import("../../adapters/libvirt/link.ts");
      const { Agent } = await import("./agent.ts");
      const log = createLog(options.logLevel);
      const stop = new AbortController();
      const agent = new Agent({ link: new LibvirtLink(options), store, log }, settings);
      const running = agent.run(stop.signal);
      log.info({ signal: await Promise.race([stopped, running]) }, "stopping");
      stop.abort();
      await store.close();
      await running;
    });
}
