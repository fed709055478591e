import { Command, CommanderError } from "commander";
import { Unreachable } from "../adapters/kubernetes/client.ts";
import { hasReason } from "../adapters/store/api-error.ts";
import { messageOf } from "../core/problems.ts";
import { admission } from "../features/admission/admit.ts";
import { crdsCommand } from "../features/admission/crds-command.ts";
import { validateCommand } from "../features/admission/validate-command.ts";
import { agentCommand } from "../features/discovery/agent-command.ts";
import { discoverCommand } from "../features/discovery/discover-command.ts";
import { featuresCommand, rowsCommand } from "../features/knowledge/rows-command.ts";
import { drainCommand } from "../features/maintenance/drain-command.ts";
import { rebalanceCommand } from "../features/moves/rebalance-command.ts";
import { explainCommand } from "../features/placement/explain-command.ts";
import { placeCommand } from "../features/placement/place-command.ts";
import { releaseCommand } from "../features/placement/release-command.ts";
import { statusCommand } from "../features/placement/status-command.ts";
import { reserveCommand } from "../features/reservations/reserve-command.ts";
import { applyCommand } from "../features/resources/apply-command.ts";
import { deleteCommand, getCommand } from "../features/resources/object-commands.ts";
import { shadowReportCommand } from "../features/shadow/report-command.ts";
import { virtualKubeletCommand } from "../features/virtual-nodes/kubelet/command.ts";
import { capacityCommand } from "../features/what-if/capacity/command.ts";
import { remedyAddendum } from "../features/what-if/remedy/addendum.ts";
import { exportCommand } from "../features/what-if/replay/export-command.ts";
import { replayCommand } from "../features/what-if/replay/replay-command.ts";
import { exitCodes, Refusal, UsageError } from "../runtime/cli/command.ts";
import { adviceOn } from "../runtime/cli/connection.ts";
import { complain, showProgress } from "../runtime/cli/terminal.ts";
import { version } from "../runtime/version.ts";
import { backupCommand, restoreCommand } from "./backup-commands.ts";
import { demoCommand } from "./demo/command.ts";
import { loadDomains } from "./domains.ts";
import { serveCommand } from "./serve-command.ts";

const program = new Command("berth")
  .description("Decides where workloads run in a private cloud, and says why.")
  .version(version)
  .addHelpText("after", "\nExample:\n  berth demo\n  berth place --cpu 4 --memory 16Gi")
  .exitOverride();

/** What a server with these plugins would know, for the commands that work without one. */
async function catalogWith(plugins: readonly string[]) {
  const { faultsOfKpi } = await import("../features/kpis/standing.ts");
  const domains = await loadDomains(plugins);
  return { domain: domains.vms, admit: admission(Object.values(domains), faultsOfKpi) };
}

for (const command of [
  demoCommand(),
  serveCommand(),
  backupCommand(),
  restoreCommand(),
  applyCommand(),
  getCommand(),
  deleteCommand(),
  validateCommand(async (plugins) => (await catalogWith(plugins)).admit),
  crdsCommand(),
  placeCommand(),
  releaseCommand(),
  reserveCommand(),
  explainCommand(remedyAddendum),
  capacityCommand(),
  statusCommand(),
  drainCommand(),
  rebalanceCommand(),
  replayCommand(catalogWith),
  exportCommand(),
  rowsCommand(),
  featuresCommand(),
  shadowReportCommand(),
  discoverCommand(),
  agentCommand(),
  virtualKubeletCommand(),
]) {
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
