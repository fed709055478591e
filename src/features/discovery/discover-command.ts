import { hostname } from "node:os";
import type { Command } from "commander";
import {
  collect,
  newCommand,
  type OutputOptions,
  show,
  UsageError,
} from "../../runtime/cli/command.ts";
import { complain } from "../../runtime/cli/terminal.ts";
import {
  type HostOptions,
  hostSettingsOf,
  hypervisorName,
  withHostOptions,
} from "./host-options.ts";
import type { SavedFiles } from "./survey.ts";

type Options = OutputOptions & HostOptions & Partial<SavedFiles>;

export function discoverCommand(): Command {
  const command = newCommand(
    "discover",
    "print this host's Hypervisor, from libvirt or from saved XML",
    "berth discover --reserve memory=4Gi",
    "berth discover --name node-1 --capabilities caps.xml --domain vm.xml -o yaml",
  );
  return withHostOptions(command)
    .option("--capabilities <file>", "saved `virsh capabilities`, in place of a daemon")
    .option("--domcapabilities <file>", "saved `virsh domcapabilities`")
    .option("--domain <file>", "saved `virsh dumpxml`; repeatable", collect)
    .action(async (options: Options) => {
      assertOneSource(command, options);
      const settings = hostSettingsOf(options);
      // Loaded here, so that the other commands start without them.
      const { gapsIn } = await import("./survey.ts");
      const { blankHypervisor } = await import("./patches.ts");
      const { statusOf } = await import("./status.ts");
      const { summary } = await import("./summary.ts");
      const { survey, hostName } = await look(options);
      const name = options.name ?? hypervisorName(hostName);
      const status = statusOf(survey, settings);
      complain(...gapsIn(survey).map((gap) => `warning: ${gap}`));
      const hypervisor = { ...blankHypervisor({ name, zone: options.zone }), status };
      show(options, hypervisor, () => summary(name, status));
    });
}

function assertOneSource(command: Command, { capabilities, domcapabilities, domain }: Options) {
  if (capabilities === undefined) {
    if (domcapabilities === undefined && !domain) return;
    throw new UsageError("saved XML needs the host's too: add --capabilities");
  }
  const live = ["socket", "uri"].find((flag) => command.getOptionValueSource(flag) === "cli");
  if (live) throw new UsageError(`--${live} is for a daemon, and --capabilities stands in for one`);
}

async function look(options: Options) {
  const { hostNameOf, surveyDaemon, surveyFiles } = await import("./survey.ts");
  const { capabilities } = options;
  if (capabilities !== undefined) {
    return { survey: surveyFiles({ ...options, capabilities }), hostName: hostname() };
  }
  const { LibvirtLink } = await import("../../adapters/libvirt/link.ts");
  const link = new LibvirtLink(options);
  try {
    const daemon = await link.daemon();
    const survey = await surveyDaemon(daemon, options.hostRoot);
    return { survey, hostName: await hostNameOf(daemon) };
  } finally {
    link.close();
  }
}
