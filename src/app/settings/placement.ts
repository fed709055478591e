import { z } from "zod";
import { overcommitMapping } from "../../core/domains/vms/overcommit-mappings.ts";
import { setting } from "./flags.ts";
import { numeric, text, toggle, webUrl } from "./values.ts";

export const placementSettings = {
  plugins: setting(
    "--plugin <file>",
    "a module with filters and weighers",
    z.array(text).prefault([]),
  ),
  claimSeconds: setting(
    "--claim-seconds <n>",
    "how long a claim waits for its workload to show up",
    numeric(z.number().positive().max(31_536_000)).prefault(300),
  ),
  novaPipeline: setting(
    "--nova-pipeline <name>",
    "for Nova, when the pipeline that Cortex would infer does not exist",
    text.prefault("keep-order"),
  ),
  reservationPipeline: setting(
    "--reservation-pipeline <name>",
    "chooses the hosts of reservations",
    text.prefault("pack"),
  ),
  evacuationShuffleK: setting(
    "--evacuation-shuffle-k <n>",
    "shuffle this many of the best hosts for an evacuation",
    numeric(z.int().min(0).max(1000)).prefault(0),
  ),
  experimentalProjectIDs: setting(
    "--experimental-project <id>",
    "a project that gets the -all-filters-enabled pipelines",
    z.array(text).prefault([]),
  ),
  schedulerNames: setting(
    "--scheduler-name <name>",
    "bind the pods and machines that name this scheduler, in place of berth, cortex and pods",
    z.array(text).prefault([]),
  ),
  shadow: setting("--shadow", "leave the callers' choices alone, and record Berth's", toggle()),
  compareUrl: setting(
    "--compare-url <url>",
    "return the answers of the Cortex at this address, and record Berth's",
    webUrl().optional(),
  ),
  overcommitMappings: setting(
    "--overcommit-mapping <rule>",
    "ratios for hosts with or without a trait: TRAIT:cpu=4+memory=1.5, or !TRAIT:cpu=2",
    z.array(overcommitMapping).prefault([]),
  ),
  silenceSeconds: setting(
    "--silence-seconds <n>",
    "how long an agent may be silent before its host is stale",
    numeric(z.number().min(1)).prefault(120),
  ),
  history: setting("--history", "write a History for each workload that is placed", toggle()),
  historySeconds: setting(
    "--history-seconds <n>",
    "how old the History of a workload that is gone may get",
    numeric(z.number().min(1)).prefault(86_400),
  ),
};
