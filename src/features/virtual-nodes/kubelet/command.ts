import { isIP } from "node:net";
import { type Command, InvalidArgumentError, Option } from "commander";
import { dnsLabel } from "../../../core/resources/virtual-node.ts";
import { type ClusterOptions, clusterLogin } from "../../../runtime/cli/cluster-login.ts";
import { newCommand, UsageError, wholeNumber } from "../../../runtime/cli/command.ts";
import { stopRequested } from "../../../runtime/cli/signals.ts";
import { createLog, logLevels } from "../../../runtime/log.ts";
import { flags, parseSwitch, spelledOut, switches } from "./flags.ts";
import type { Settings } from "./settings.ts";

type Options = Settings & ClusterOptions & Readonly<{ logLevel: (typeof logLevels)[number] }>;

const accepting = (isValid: (text: string) => boolean, advice: string) => (text: string) => {
  if (isValid(text)) return text;
  throw new InvalidArgumentError(advice);
};

const label = accepting(
  (text) => dnsLabel.safeParse(text).success,
  'Give at most 63 lower-case letters, digits and "-".',
);
const nameOfAtMost = (length: number) =>
  accepting(
    (text) => text.length <= length && /^[a-z\d]([-.a-z\d]*[a-z\d])?$/.test(text),
    `Give at most ${length} lower-case letters, digits, "-" and ".".`,
  );
const address = accepting((text) => isIP(text) !== 0, "Give an IP address.");

const secondsUpTo = (limit: number) => (text: string) => {
  if (Number(text) >= 0.1 && Number(text) <= limit) return Number(text);
  throw new InvalidArgumentError(`Give a number of seconds from 0.1 to ${limit}.`);
};

function switchOption(flag: string, help: string): Option {
  return new Option(`${flag} <=boolean>`, help).default(switches.get(flag)).argParser((text) => {
    const value = parseSwitch(text);
    if (value === undefined) throw new InvalidArgumentError("Give true or false.");
    return value;
  });
}

const listOption = (kind: string) =>
  new Option(`--${kind.toLowerCase()}-reflection-type <type>`, `which used ${kind}s may leave`)
    .choices(["DenyList", "AllowList"])
    .default("DenyList");

export function virtualKubeletCommand(): Command {
  const command = newCommand(
    "virtual-kubelet",
    "run the pods of a virtual node in its remote cluster",
    "berth virtual-kubelet --kubeconfig local.yaml --nodename burst --tenant-namespace berth \\",
    "  --home-cluster-id home --foreign-cluster-id east --foreign-kubeconfig-secret-name east",
  )
    .requiredOption(`${flags.nodename} <name>`, "of the VirtualNode and its Node", nameOfAtMost(63))
    .requiredOption(`${flags.tenantNamespace} <name>`, "of the VirtualNode and its Secret", label)
    .requiredOption(`${flags.homeClusterId} <id>`, "a name for this cluster", label)
    .requiredOption(`${flags.foreignClusterId} <id>`, "the VirtualNode's clusterID", label)
    .requiredOption(
      `${flags.foreignKubeconfigSecretName} <name>`,
      "the Secret whose key kubeconfig reaches the remote",
      nameOfAtMost(253),
    )
    .option("--kubeconfig <file>", "reaches this cluster")
    .option("--context <name>", "of the kubeconfig")
    .option(`${flags.serviceAccount} <dir>`, "the same, with a pod's own account")
    .option(`${flags.nodeIp} <address>`, "shown as the Node's address and the pods' host", address)
    .addOption(switchOption(flags.createNode, "make the Node if it is missing"))
    .addOption(switchOption(flags.nodeCheckNetwork, "report the condition NetworkUnavailable"))
    .addOption(listOption("ConfigMap"))
    .addOption(listOption("Secret"))
    .option("--pod-reflection-workers <count>", "pods that are handled at once", wholeNumber, 32)
    .option("--heartbeat-seconds <seconds>", "between probes of the remote", secondsUpTo(20), 10)
    .option("--lease-seconds <seconds>", "until a dead leader is replaced", secondsUpTo(3600), 15)
    .option(`${flags.liqoNamespace} <name>`, "Liqo's; it has no effect")
    .addOption(
      new Option("--log-level <level>", "how much to log").choices(logLevels).default("info"),
    )
    .action(run);
  // Commander would take the word after a bare boolean for its value.
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args) => parseOptions(spelledOut(args));
  return command;
}

async function run(options: Options): Promise<void> {
  const login = clusterLogin(options);
  if (!login) throw new UsageError("give --kubeconfig or --service-account for the local cluster");
  const stop = new AbortController();
  const stopped = stopRequested();
  // Loaded here, so that the other commands start without it.
  const { runKubelet } = await import("./kubelet.ts");
  const log = createLog(options.logLevel);
  const running = runKubelet(options, login.endpoint, log, stop.signal);
  log.info({ signal: await Promise.race([stopped, running]) }, "stopping");
  stop.abort();
  await running;
}
