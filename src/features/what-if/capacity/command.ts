import { type Command, Option } from "commander";
import { hasReason } from "../../../adapters/store/api-error.ts";
import { collect, exitCodes, Refusal, show, UsageError } from "../../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../../runtime/cli/connection.ts";
import { showProgress } from "../../../runtime/cli/terminal.ts";
import { atFlag, described, type VmFlags, withVmFlags } from "../../../runtime/cli/vm-flags.ts";
import { longestInquiryMs } from "../inquiries.ts";
import {
  capacityAnswer,
  capacityPaths,
  failuresAnswer,
  flavorsAnswer,
  groupings,
} from "./formats.ts";
import { asCsv, tellCount, tellFailures, tellFlavors } from "./report.ts";

type Options = ClientOptions &
  VmFlags &
  Partial<Record<"allFlavors" | "failures" | "rehome" | "csv", boolean>> &
  Readonly<{ by?: string; without?: readonly string[]; of?: readonly string[] }>;

const sizeFlags = [
  "cpu",
  "memory",
  "resource",
  "flavor",
  "extraSpec",
  "cells",
  "pageSize",
  "dedicated",
];
const ruleFlags = [
  "zone",
  "project",
  "group",
  "policy",
  "maxPerHost",
  "trait",
  "forbidTrait",
  "pipeline",
];

export function capacityCommand(): Command {
  const command = clientCommand(
    "capacity",
    "count how many more VMs fit, and say what limits them",
    "berth capacity --cpu 4 --memory 16Gi",
    "berth capacity --cpu 4 --memory 16Gi --zone az-a --without node-1 --rehome",
    "berth capacity --failures",
  );
  const flag = (name: string, text: string, ...conflicts: string[]) =>
    new Option(name, text).conflicts(conflicts);
  const failures = "list the hosts whose VMs would not all fit elsewhere if they failed";
  return withVmFlags(command, "alone, one of the cloud's flavors; with a size, only its name")
    .addOption(flag("--all-flavors", "count each of the cloud's flavors", ...sizeFlags))
    .addOption(flag("--by <row>", "what to give a row for (default: zone)").choices(groupings))
    .option("--without <host|zone>", "leave it out; may be repeated", collect)
    .option("--rehome", "first place the VMs of what is left out on the hosts that remain")
    .addOption(flag("--csv", "print the rows as CSV", "output"))
    .addOption(flag("--failures", failures, ...sizeFlags, ...ruleFlags, "allFlavors", "by", "csv"))
    .option("--of <host|zone>", "with --failures, try only this; may be repeated", collect)
    .action(async (options: Options) => {
      if (options.of && !options.failures) throw new UsageError("--of goes with --failures");
      if (options.rehome && !options.without) throw new UsageError("--rehome goes with --without");
      await (options.failures ? listFailures : options.allFlavors ? countAll : countOne)(options);
    });
}

async function countOne(options: Options): Promise<void> {
  const { cpu, memory, flavor, resource } = options;
  const isSized = Boolean(cpu && memory);
  if (!isSized && (cpu || memory || resource || !flavor)) {
    throw new UsageError("give --cpu and --memory, or --flavor, --all-flavors or --failures");
  }
  const answer = capacityAnswer.parse(await ask(options, capacityPaths.size, bodyOf(options)));
  if (options.csv) process.stdout.write(asCsv([answer], answer.by));
  else show(options, answer, () => tellCount(answer));
  if (answer.fits === 0) process.exitCode = exitCodes.refused;
}

async function countAll(options: Options): Promise<void> {
  const answer = flavorsAnswer.parse(await ask(options, capacityPaths.flavors, bodyOf(options)));
  if (options.csv) process.stdout.write(asCsv(answer.flavors, answer.by));
  else show(options, answer, () => tellFlavors(answer));
}

async function listFailures(options: Options): Promise<void> {
  const { of, without, rehome } = options;
  const body = { of, without, rehome };
  const answer = failuresAnswer.parse(await ask(options, capacityPaths.failures, body));
  show(options, answer, () => tellFailures(answer));
  if (answer.atRisk.length > 0) process.exitCode = exitCodes.refused;
}

function bodyOf(options: Options) {
  const { pipeline, by, without, rehome } = options;
  return { ...described(options), pipeline, by, without, rehome };
}

async function ask(options: Options, path: string, body: object): Promise<unknown> {
  showProgress("Counting…");
  const call = { method: "POST", path, body, timeoutMs: longestInquiryMs + 10_000 } as const;
  const answer = await connect(options)
    .json(call)
    .catch((error) => {
      if (!hasReason(error, "BadRequest") || error.problems.length === 0) throw error;
      throw new Refusal(error.problems.map(atFlag));
    });
  showProgress();
  return answer;
}
