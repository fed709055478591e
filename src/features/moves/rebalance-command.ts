import { type Command, InvalidArgumentError, Option } from "commander";
import { parseTypedDuration } from "../../core/duration.ts";
import { countOf } from "../../core/text.ts";
import { show, wholeNumber } from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { tellBegun, tellMoves, tellStaying, tellUnchecked } from "../../runtime/cli/plans.ts";
import { type Line, showProgress } from "../../runtime/cli/terminal.ts";
import {
  cancelAnswer,
  longestPlanningMs,
  rebalancePath as path,
  type RebalanceAnswer,
  rebalanceAnswer,
} from "./rebalance-format.ts";

type Options = ClientOptions &
  Readonly<{
    emptyHosts?: boolean;
    zone?: string;
    minGain?: number;
    maxMoves?: number;
    cooldown?: number;
    apply?: boolean;
    cancel?: boolean;
  }>;

export function rebalanceCommand(): Command {
  const planning = ["emptyHosts", "zone", "minGain", "maxMoves", "cooldown", "apply"];
  const gain = "by how much a move must relieve a host (default: 2)";
  return clientCommand(
    "rebalance",
    "plan moves that even out load, or empty hosts",
    "berth rebalance --zone az-a --min-gain 5",
    "berth rebalance --empty-hosts --max-moves 20",
  )
    .option("--empty-hosts", "empty as many hosts as possible, in place of evening out load")
    .option("--zone <name>", "only this zone (default: each by itself)")
    .addOption(new Option("--min-gain <percent>", gain).argParser(share).conflicts("emptyHosts"))
    .option("--max-moves <count>", "the most moves to plan (default: 1000)", wholeNumber)
    .option("--cooldown <duration>", "spare VMs migrated this recently (default: 1h)", seconds)
    .option("--apply", "carry the moves out; the server needs --allow-moves")
    .addOption(new Option("--cancel", "start no more of the moves applied").conflicts(planning))
    .action((options: Options) => (options.cancel ? cancel(options) : plan(options)));
}

async function plan(options: Options): Promise<void> {
  const { emptyHosts, zone, minGain, maxMoves, cooldown: cooldownSeconds, apply } = options;
  const goal = emptyHosts ? "empty" : "even";
  const body = { goal, zone, minGain, maxMoves, cooldownSeconds, apply };
  showProgress("Planning…");
  const call = { method: "POST", path, body, timeoutMs: longestPlanningMs + 10_000 } as const;
  const answer = rebalanceAnswer.parse(await connect(options).json(call));
  showProgress();
  show(options, answer, () => tell(answer, options));
}

async function cancel(options: Options): Promise<void> {
  const answer = cancelAnswer.parse(await connect(options).json({ method: "DELETE", path }));
  const rest = answer.running > 0 ? ` ${answer.running} had started, and will run out.` : "";
  show(options, answer, () => [`Cancelled ${countOf(answer.cancelled, "move")}.${rest}`]);
}

function tell(answer: RebalanceAnswer, { emptyHosts }: Options): Line[] {
  const { moves, before, after, limited, plan } = answer;
  const staying = tellStaying(answer.staying);
  if (moves.length === 0) {
    const verdict = emptyHosts ? "no host can be emptied" : "no move would gain enough";
    return [`Nothing to do: ${verdict}. Now: ${summary(before)}.`, ...staying];
  }
  return [
    ...tellMoves(moves),
    "",
    `Before: ${summary(before)}.`,
    `After ${countOf(moves.length, "move")}: ${summary(after)}.`,
    ...(limited ? ["It stopped at --max-moves, and more may be gained."] : []),
    ...staying,
    ...tellUnchecked(moves),
    "",
    plan ? tellBegun(plan) : "Nothing has moved. --apply plans again and carries the moves out.",
  ];
}

function summary({ lowestLoad, highestLoad, hostsInUse }: RebalanceAnswer["before"]): string {
  const [lowest, highest] = [lowestLoad, highestLoad].map((load) => Math.round(load * 100));
  return `load from ${lowest}% to ${highest}%, ${countOf(hostsInUse, "host")} in use`;
}

function share(text: string): number {
  const percent = Number(text.replace(/%$/, ""));
  if (percent >= 0.1 && percent <= 100) return percent / 100;
  throw new InvalidArgumentError("Give a percentage from 0.1 to 100.");
}

function seconds(text: string): number {
  const ms = text === "0" ? 0 : parseTypedDuration(text);
  if (ms !== undefined) return ms / 1000;
  throw new InvalidArgumentError("Give a duration such as 30m or 24h, or 0.");
}
