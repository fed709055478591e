import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { z } from "zod";
import { ApiClient } from "../../adapters/kubernetes/client.ts";
import { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import { type ClusterOptions, clusterLogin } from "../../runtime/cli/cluster-login.ts";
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
  ClusterOptions &
  HostOptions &
  Readonly<{
    namespace?: string;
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

function destinationOf(options: Options) {
  const login = clusterLogin(options);
  const client = login ? new ApiClient(login.endpoint) : connect(options);
  async function findNamespace() {
    if (options.namespace || login) return options.namespace ?? login?.namespace ?? "default";
    const status = await client.json({ path: "/v1/status" });
    return z.object({ namespace: z.string() }).parse(status).namespace;
  }
  return { client, findNamespace };
}

export function agentCommand(): Command {
  const command = clientCommand(
    "agent",
    "keep this host's Hypervisor up to date, from libvirt",
    "berth agent --server https://berth.example:8080 --token-file token --reserve memory=4Gi",
  );
  return withHostOptions(command)
    .addOption(setting("--kubeconfig <file>", "write to this cluster, not to a server", filled))
    .addOption(setting("--context <name>", "of the kubeconfig", filled))
    .addOption(setting("--service-account <dir>", "the same, with a pod's own account", filled))
    .addOption(
      setting("--namespace <name>", "of the Lease, if not the server's or the login's", filled),
    )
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
      const { name, zone, hostRoot, pollSeconds, heartbeatSeconds } = options;
      const { client, findNamespace } = destinationOf(options);
      const settings = {
        ...{ ...hostSettingsOf(options), name, zone, hostRoot, findNamespace },
        ...{ pollMs: pollSeconds * 1000, heartbeatMs: heartbeatSeconds * 1000 },
      };
      const store = new RemoteStore(client);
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
