import { Command, CommanderError } from "commander";
import { Unreachable } from "../adapters/kubernetes/client.ts";
import { hasReason } from "../adapters/store/api-error.ts";
import { messageOf } from "../core/problems.ts";
import { exitCodes, Refusal, UsageError } from "../runtime/cli/command.ts";
import { adviceOn } from "../runtime/cli/connection.ts";
import { complain, showProgress } from "../runtime/cli/terminal.ts";
import { version } from "../runtime/version.ts";
import { loadCommands } from "./commands.ts";

const program = new Command("berth")
  .description("Decides where workloads run in a private cloud, and says why.")
  .version(version)
  .addHelpText("after", "\nExample:\n  berth demo\n  berth place --cpu 4 --memory 16Gi")
  .exitOverride();

for (const command of await loadCommands(process.argv[2])) {
  program.addCommand(command.exitOverride());
}

/** Says what went wrong, and gives the exit code. */
function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode && exitCodes.usage;
  showProgress();
  if (error instanceof UsageError) {
    complain(...error.message.split("\n").map((line) => `error: ${line}`));
    return exitCodes.usage;
  }
  const faults = error instanceof Refusal ? error.faults : [messageOf(error)];
  complain(...faults.map((fault) => `error: ${fault}`));
  if (error instanceof Unreachable) {
    complain(adviceOn(error));
    return exitCodes.unreachable;
  }
  return hasReason(error, "ServiceUnavailable") ? exitCodes.unreachable : exitCodes.refused;
}

// A reader such as `head` may leave early.
process.stdout.on("error", () => process.exit());

await program.parseAsync().catch((error: unknown) => {
  process.exitCode = report(error);
});
