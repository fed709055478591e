import type { Command } from "commander";
import { z } from "zod";
import { writeText } from "../../../adapters/files.ts";
import type { ApiClient } from "../../../adapters/kubernetes/client.ts";
import { hasReason } from "../../../adapters/store/api-error.ts";
import { workload } from "../../../core/ledger/workload.ts";
import { countOf } from "../../../core/text.ts";
import { show } from "../../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../../runtime/cli/connection.ts";
import { complain } from "../../../runtime/cli/terminal.ts";
import { requireDistinctFiles } from "./files/distinct-files.ts";
import {
  type GroupRule,
  hasFigures,
  hostsFile,
  type ListedVm,
  listedHost,
  vmsOn,
  workloadsFile,
} from "./files/exported.ts";

type Options = ClientOptions & Readonly<{ hosts: string; workloads: string }>;

const hostList = z.object({ items: z.array(listedHost) });
const decided = z.object({ workload: workload.pick({ group: true }) });

export function exportCommand(): Command {
  return clientCommand(
    "export",
    "write the server's hosts and VMs as the files that replay reads",
    "berth export --hosts hosts.csv --workloads workloads.csv",
  )
    .requiredOption("--hosts <csv>", "the file to write the hosts to")
    .requiredOption("--workloads <csv>", "the file to write the VMs to")
    .action(async (options: Options) => {
      requireDistinctFiles({ hosts: options.hosts, workloads: options.workloads });
      const client = connect(options);
      const call = { path: "/v1/hosts", query: { detail: "true" }, timeoutMs: 300_000 };
      const { items } = hostList.parse(await client.json(call));
      const hosts = items.filter(hasFigures);
      if (hosts.length === 0) throw new Error("the server has no host with figures to export");
      const listed = vmsOn(hosts);
      const vms = listed.filter(({ cpu, memory }) => cpu > 0 && memory > 0);
      const { rules, unknown } = await groupRulesOf(vms, client);
      writeText(options.hosts, hostsFile(hosts));
      writeText(options.workloads, workloadsFile(vms, rules));

      const leftOut = {
        hosts: items.length - hosts.length,
        workloads: listed.length - vms.length,
        groups: unknown,
      };
      warnOf(leftOut.hosts, "host", "no figures");
      warnOf(leftOut.workloads, "VM", "no reported size");
      warnOf(leftOut.groups, "group", "no decision left in the journal to tell its policy");
      show(options, { hosts: hosts.length, workloads: vms.length, leftOut }, () => [
        `Wrote ${countOf(hosts.length, "host")} to ${options.hosts}, and ${countOf(vms.length, "VM")} to ${options.workloads}.`,
      ]);
    });
}

function warnOf(count: number, noun: string, lack: string): void {
  if (count > 0) complain(`warning: left out ${countOf(count, noun)} with ${lack}`);
}

/** The ledger knows who is in a group, but only a member's request says what the group asks. */
async function groupRulesOf(vms: readonly ListedVm[], client: ApiClient) {
  const rules = new Map<string, GroupRule>();
  const groups = new Set<string>();
  for (const { id, group } of vms) {
    if (group === undefined || rules.has(group)) continue;
    groups.add(group);
    try {
      const decision = await client.json({ path: `/v1/decisions/${encodeURIComponent(id)}` });
      const asked = decided.parse(decision).workload.group;
      if (asked?.id === group) rules.set(group, asked);
    } catch (error) {
      if (!hasReason(error, "NotFound")) throw error;
    }
  }
  return { rules, unknown: groups.size - rules.size };
}
