import type { Command } from "commander";

/** What a server with these plugins would know, for the commands that work without one. */
async function catalogWith(plugins: readonly string[]) {
  const { admission } = await import("../features/admission/admit.ts");
  const { faultsOfKpi } = await import("../features/kpis/standing.ts");
  const domains = await (await import("./domains.ts")).loadDomains(plugins);
  return { domain: domains.vms, admit: admission(Object.values(domains), faultsOfKpi) };
}

/** Every command, in the order of the help. */
const loaders: Readonly<Record<string, () => Promise<Command>>> = {
  demo: async () => (await import("./demo/command.ts")).demoCommand(),
  serve: async () => (await import("./serve-command.ts")).serveCommand(),
  backup: async () => (await import("./backup-commands.ts")).backupCommand(),
  restore: async () => (await import("./backup-commands.ts")).restoreCommand(),
  apply: async () => (await import("../features/resources/apply-command.ts")).applyCommand(),
  get: async () => (await import("../features/resources/object-commands.ts")).getCommand(),
  delete: async () => (await import("../features/resources/object-commands.ts")).deleteCommand(),
  validate: async () =>
    (await import("../features/admission/validate-command.ts")).validateCommand(
      async (plugins) => (await catalogWith(plugins)).admit,
    ),
  crds: async () => (await import("../features/admission/crds-command.ts")).crdsCommand(),
  place: async () => (await import("../features/placement/place-command.ts")).placeCommand(),
  release: async () => (await import("../features/placement/release-command.ts")).releaseCommand(),
  reserve: async () =>
    (await import("../features/reservations/reserve-command.ts")).reserveCommand(),
  explain: async () => {
    const { remedyAddendum } = await import("../features/what-if/remedy/addendum.ts");
    return (await import("../features/placement/explain-command.ts")).explainCommand(
      remedyAddendum,
    );
  },
  capacity: async () => (await import("../features/what-if/capacity/command.ts")).capacityCommand(),
  status: async () => (await import("../features/placement/status-command.ts")).statusCommand(),
  drain: async () => (await import("../features/maintenance/drain-command.ts")).drainCommand(),
  rebalance: async () =>
    (await import("../features/moves/rebalance-command.ts")).rebalanceCommand(),
  replay: async () =>
    (await import("../features/what-if/replay/replay-command.ts")).replayCommand(catalogWith),
  export: async () =>
    (await import("../features/what-if/replay/export-command.ts")).exportCommand(),
  rows: async () => (await import("../features/knowledge/rows-command.ts")).rowsCommand(),
  features: async () => (await import("../features/knowledge/rows-command.ts")).featuresCommand(),
  "shadow-report": async () =>
    (await import("../features/shadow/report-command.ts")).shadowReportCommand(),
  discover: async () =>
    (await import("../features/discovery/discover-command.ts")).discoverCommand(),
  agent: async () => (await import("../features/discovery/agent-command.ts")).agentCommand(),
  "virtual-kubelet": async () =>
    (await import("../features/virtual-nodes/kubelet/command.ts")).virtualKubeletCommand(),
};

/** Loading all takes twice as long as most need to run. So a known name gets only its own command. */
export function loadCommands(name = ""): Promise<Command[]> {
  const only = Object.hasOwn(loaders, name) ? loaders[name] : undefined;
  return Promise.all((only ? [only] : Object.values(loaders)).map((load) => load()));
}
