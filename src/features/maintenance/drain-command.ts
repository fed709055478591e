import { type Command, InvalidArgumentError, Option } from "commander";
import { parseTypedDuration } from "../../core/duration.ts";
import { countOf, someOf } from "../../core/text.ts";
import { exitCodes, show, UsageError } from "../../runtime/cli/command.ts";
import { confirm } from "../../runtime/cli/confirm.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { stopRequested } from "../../runtime/cli/signals.ts";
import { complain, type Line, print, showProgress, styled } from "../../runtime/cli/terminal.ts";
import { Campaign } from "./campaign.ts";
import { DrainClient } from "./drain-client.ts";
import { endDrains } from "./drain-ending.ts";
import { drainAnswer, drainPath, longestPreviewMs } from "./drain-format.ts";
import { describePreview } from "./narration.ts";
import { phaseOf } from "./request.ts";

type Flag = "dryRun" | "yes" | "cancel" | "end" | "wait";
type Consent = "skipFitCheck" | "allowCold" | "force" | "deleteEmptydirData";
type Options = ClientOptions &
  Readonly<Partial<Record<Flag | Consent, boolean>>> &
  Readonly<{ selector?: string; exec?: string; reason?: string; returnTimeout?: number }>;

export function drainCommand(): Command {
  const beginning = ["dryRun", "exec", "reason", "skipFitCheck", "allowCold", "force"];
  const ending = (flag: string, help: string) => new Option(flag, help).conflicts(beginning);
  const exec = "run this for each empty host, with $BERTH_HOST set, and then open the host again";
  return clientCommand(
    "drain",
    "empty hosts for maintenance, once all that is on them has a place",
    "berth drain node-1 --dry-run",
    "berth drain --selector topology.kubernetes.io/zone=az-a --exec ./patch.sh --dry-run",
  )
    .argument("[host...]", "Hypervisors or Nodes")
    .option("-l, --selector <labels>", "all hosts with these labels, as in a=b,c!=d")
    .option("--dry-run", "only say where everything would go")
    .option("-y, --yes", "do not ask")
    .option("--reason <text>", "shown wherever the host is found closed")
    .option("--exec <command>", exec)
    .option(
      "--return-timeout <duration>",
      "for a host to be up after --exec (default: 30m)",
      milliseconds,
    )
    .addOption(new Option("--no-wait", "make the requests, and leave").conflicts("exec"))
    .option("--skip-fit-check", "go on even if something has no other place")
    .option("--allow-cold", "restart the VMs that cannot move live")
    .option("--force", "also evict pods that no controller will replace")
    .option("--delete-emptydir-data", "also evict pods that have an emptyDir")
    .addOption(ending("--cancel", "call the drains off, and open the hosts again"))
    .addOption(ending("--end", "open the emptied hosts again").conflicts("cancel"))
    .action(async (hosts: string[], options: Options) => {
      if (hosts.length > 0 === Boolean(options.selector)) {
        throw new UsageError("name the hosts, or give --selector, but not both");
      }
      if (options.exec?.trim() === "") throw new UsageError("--exec needs a command");
      await (options.cancel || options.end ? endDrains(hosts, options) : drain(hosts, options));
    });
}

async function drain(hosts: readonly string[], options: Options): Promise<void> {
  const { selector, exec, reason, skipFitCheck, allowCold, force, dryRun } = options;
  const api = connect(options);
  const drainSpec = { force, deleteEmptyDir: options.deleteEmptydirData };
  const body = { hosts, selector, inTurn: exec !== undefined, drainSpec, allowCold };
  showProgress("Planning…");
  const call = { method: "POST", path: drainPath, body, timeoutMs: longestPreviewMs } as const;
  const plan = drainAnswer.parse(await api.json(call));
  showProgress();
  if (dryRun || !(plan.feasible || skipFitCheck)) {
    const advice = dryRun ? [] : ["Nothing was done. --skip-fit-check closes it regardless."];
    show(options, plan, () => [...describePreview(plan), ...advice]);
    if (!plan.feasible) process.exitCode = exitCodes.refused;
    return;
  }
  const tell = options.output === "table" ? print : complain;
  if (options.output === "table" || !options.yes) tell(...describePreview(plan));
  if (!plan.granting) throw new Error("this server runs without its maintenance controller");
  const isWanted = options.yes || (await confirm(`Drain ${someOf(plan.hosts)}?`));
  if (!isWanted) throw new Error("nothing was done");

  const stop = new AbortController();
  void stopRequested().then(() => stop.abort());
  const client = new DrainClient(api);
  const berth = { reason, skipFitCheck, allowCold };
  await client.request(plan.hosts, plan.namespace, { drainSpec, berth });
  for (const [host, request] of await client.requests()) {
    const isRetried = plan.hosts.includes(host) && phaseOf(request) === "RequestorFailed";
    if (isRetried) await client.setFailure(request, undefined);
  }
  const output = options.output === "table" ? 1 : 2;
  const campaign = new Campaign(plan.hosts, {
    client,
    work: exec
      ? { command: exec, returnMs: options.returnTimeout ?? 1_800_000, output }
      : undefined,
    say(host, text) {
      showProgress();
      tell([styled("bold", host), `: ${text}`]);
    },
    onProgress: showProgress,
    signal: stop.signal,
  });
  if (options.wait) {
    const halt = exec ? "interrupts the command, and " : "";
    tell(styled("dim", `Ctrl-C ${halt}leaves the drain running on the server.`), "");
    if (plan.hosts.length > 1 && !exec)
      tell("Each empty host counts against the budget until --end.");
    await campaign.run();
  }
  showProgress();
  const outcome = [...campaign.stages].map(([host, stage]) => ({ host, stage }));
  show(options, { ...plan, outcome }, () => ["", ...summaryOf(campaign)]);
  const isWhole = campaign.hostsAt("empty", "done").length === plan.hosts.length;
  if (options.wait && !isWhole) process.exitCode = exitCodes.refused;
}

/** Says of each host where it was left, and how to go on from there. */
function summaryOf(campaign: Campaign): Line[] {
  const about = (hosts: readonly string[], say: (command: string) => string[]) =>
    hosts.length > 0 ? say(`berth drain ${hosts.join(" ")}`) : [];
  const [done, withdrawn] = [campaign.hostsAt("done"), campaign.hostsAt("withdrawn")];
  return [
    ...about(done, () => [`Done, and open again: ${countOf(done.length, "host")}.`]),
    ...about(campaign.hostsAt("empty", "reopening"), (it) => [`To open again: ${it} --end`]),
    ...about(campaign.hostsAt("working"), (it) => [
      `Interrupted in the work, and still closed. To open again: ${it} --end`,
    ]),
    ...about(campaign.hostsAt("failed"), (it) => [
      `Failed, and still closed. To open again: ${it} --cancel`,
    ]),
    ...about(campaign.hostsAt("waiting"), (it) => [
      "The server goes on draining, and keeps each empty host closed.",
      `  To go on: ${it}, with the same options`,
      `  To stop:  ${it} --cancel`,
    ]),
    ...about(withdrawn, () => [`Called off: ${withdrawn.join(" ")}`]),
  ];
}

function milliseconds(text: string): number {
  const duration = parseTypedDuration(text);
  if (duration) return duration;
  throw new InvalidArgumentError("Give a duration such as 90s or 1h.");
}
