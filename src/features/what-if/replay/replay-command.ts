import { basename } from "node:path";
import { type Command, Option } from "commander";
import { writeText } from "../../../adapters/files.ts";
import { check, describeProblem } from "../../../core/problems.ts";
import { overcommit } from "../../../core/resources/hypervisor.ts";
import { countOf } from "../../../core/text.ts";
import {
  collect,
  newCommand,
  type OutputOptions,
  type Pair,
  pairs,
  show,
  UsageError,
} from "../../../runtime/cli/command.ts";
import { toCsv } from "../../../runtime/cli/csv.ts";
import { readSource } from "../../../runtime/cli/manifests.ts";
import { complain, showProgress, table } from "../../../runtime/cli/terminal.ts";
import { comparison, firstRefusals } from "./comparison.ts";
import type { DateOrder } from "./files/dates.ts";
import { requireDistinctFiles } from "./files/distinct-files.ts";
import { readHosts } from "./files/hosts-file.ts";
import { readWorkloads } from "./files/workloads-file.ts";
import { type Catalog, choosePipelines } from "./pipelines.ts";
import { type Run, replay } from "./replay.ts";
import { reportOf } from "./report/report.ts";
import { summarise } from "./summary.ts";
import type { Trace } from "./trace.ts";

type Options = OutputOptions &
  Readonly<{
    hosts: string;
    workloads: string;
    pipeline?: readonly string[];
    filename?: readonly string[];
    plugin?: readonly string[];
    untilRefused?: boolean;
    overcommit?: readonly Pair[];
    dateOrder?: DateOrder;
    placements?: string;
    report?: string;
  }>;

export function replayCommand(
  catalogWith: (plugins: readonly string[]) => Promise<Catalog>,
): Command {
  const files = "--hosts examples/replay/hosts.csv --workloads examples/replay/workloads.csv";
  const dateOrder = new Option(
    "--date-order <order>",
    "whether 01/02/2026 starts with the day or the month",
  );
  return newCommand(
    "replay",
    "play a trace of VMs through pipelines and compare them, with no server",
    `berth replay ${files} --pipeline pack --pipeline spread`,
    `berth replay ${files} -f examples/pipeline.yaml --until-refused`,
  )
    .requiredOption("--hosts <csv>", "the hosts: name,cpu,memory and more")
    .requiredOption("--workloads <csv>", "the VMs: id,cpu,memory,start,end and more")
    .option("--pipeline <name>", "a pipeline to play (default: pack, and those of -f)", collect)
    .option("-f, --filename <path>", "a file or folder with Pipelines of your own", collect)
    .option("--plugin <file>", "also know the steps of this module", collect)
    .option("--until-refused", "stop at the first VM that fits nowhere")
    .option("--overcommit <resource=ratio>", "for every host, such as cpu=4", pairs)
    .addOption(dateOrder.choices(["dmy", "mdy"]))
    .option("--placements <csv>", "write where each VM went")
    .option("--report <html>", "write a page with the comparison and plots over time")
    .action(async (options: Options) => {
      const { hosts, workloads, placements, report } = options;
      requireDistinctFiles({ hosts, workloads, placements, report });
      const catalog = await catalogWith(options.plugin ?? []);
      const pipelines = await choosePipelines(options, catalog);
      const trace = await readTrace(options);
      const runs = pipelines.map((pipeline) => {
        const onProgress = progressBar(pipeline.name, trace.vms.length);
        const { untilRefused } = options;
        const run = replay(trace, { domain: catalog.domain, pipeline, untilRefused, onProgress });
        showProgress();
        for (const [step, why] of run.failures) {
          complain(`warning: ${pipeline.name} did without ${step}: ${why}`);
        }
        return run;
      });
      const summaries = runs.map((run) => summarise(trace, run));
      show(options, { runs: summaries }, () => [
        `${countOf(trace.vms.length, "VM")} on ${countOf(trace.hosts.length, "host")}`,
        "",
        ...table(
          comparison.map(([title]) => title.toUpperCase()),
          summaries.map((summary) => comparison.map(([, cell]) => cell(summary))),
        ),
        ...firstRefusals(summaries).flatMap((sentence, at) =>
          at === 0 ? ["", sentence] : [sentence],
        ),
      ]);
      if (placements) writeText(placements, placementsOf(runs));
      if (report)
        writeText(
          report,
          reportOf(
            trace,
            runs,
            [workloads, hosts].map((it) => basename(it)),
          ),
        );
    });
}

async function readTrace(options: Options): Promise<Trace> {
  const ratios = ratiosOf(options.overcommit ?? []);
  const fleet = readHosts(await readSource(options.hosts));
  const { vms, clock, warnings } = readWorkloads(
    await readSource(options.workloads),
    options.dateOrder,
  );
  complain(...[...fleet.warnings, ...warnings].map((warning) => `warning: ${warning}`));
  const hosts = fleet.hosts.map((it) => ({ ...it, overcommit: { ...it.overcommit, ...ratios } }));
  return { hosts, vms, clock };
}

function ratiosOf(given: readonly Pair[]) {
  const ratios = given.map(([resource, ratio]) => {
    if (resource === "cpu" || resource === "memory") return [resource, Number(ratio) || ratio];
    throw new UsageError(`--overcommit takes cpu or memory, not "${resource}"`);
  });
  const checked = check(overcommit, Object.fromEntries(ratios));
  if (checked.ok) return checked.value;
  throw new UsageError(`--overcommit ${checked.problems.map(describeProblem).join("; ")}`);
}

function progressBar(pipeline: string, total: number): (played: number) => void {
  let shown = -1;
  return (played) => {
    const percent = Math.floor((100 * played) / total);
    if (percent === shown) return;
    shown = percent;
    showProgress(`${"█".repeat(percent / 4).padEnd(25, "░")} ${percent}% ${pipeline}`);
  };
}

/** Several runs share the file, and a fourth column tells them apart. */
function placementsOf(runs: readonly Run[]): string {
  const header = ["id", "host", "cells", ...(runs.length > 1 ? ["pipeline"] : [])];
  const rows = runs.flatMap(({ pipeline, outcomes }) =>
    outcomes.map(({ id, host, cells }) =>
      [id, host, cells.join("|"), pipeline].slice(0, header.length),
    ),
  );
  return toCsv(header, rows);
}
