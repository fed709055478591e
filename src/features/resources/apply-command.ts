import type { Command } from "commander";
import type { ApiClient } from "../../adapters/kubernetes/client.ts";
import { hasReason } from "../../adapters/store/api-error.ts";
import { type Problem, pathOf, problemAt } from "../../core/problems.ts";
import { applyPath } from "../../core/resources/kind.ts";
import { countOf } from "../../core/text.ts";
import { exitCodes, show } from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import {
  type Located,
  locate,
  type Manifest,
  type ManifestOptions,
  readManifests,
  reportLocated,
  withManifestOptions,
} from "../../runtime/cli/manifests.ts";
import { complain, type Line, showProgress, styled } from "../../runtime/cli/terminal.ts";
import { type Applied, applyAnswer } from "./apply-format.ts";

type Options = ClientOptions & ManifestOptions & Readonly<{ dryRun?: boolean }>;

type Outcome = { items: Applied[]; problems: Located[]; warnings: Located[] };

/** Far below the limit of a request, so that parsing one delays no placement for long. */
const batchCharacters = 2 ** 20;

export function applyCommand(): Command {
  const command = clientCommand(
    "apply",
    "create or update resources; nothing is written if any is invalid",
    "berth apply -f examples/fleet.yaml",
    "berth apply -f examples/ --only pipeline/balanced --dry-run",
  );
  return withManifestOptions(command)
    .option("--dry-run", "say what would change, and write nothing")
    .action(async (options: Options) => {
      const { items, problems, warnings } = await run(options);
      showProgress();
      reportLocated(problems, warnings);
      show(options, { items, problems, warnings }, () => items.map((it) => lineFor(it, options)));
      if (problems.length === 0) return;
      const written = items.length > 0 ? `only ${countOf(items.length, "object")}` : "nothing was";
      complain(`${countOf(problems.length, "problem")}; ${written} applied`);
      process.exitCode = exitCodes.refused;
    });
}

async function run(options: Options): Promise<Outcome> {
  const { manifests, problems } = await readManifests(options);
  if (problems.length > 0) return { items: [], problems, warnings: [] };
  const client = connect(options);
  const batches = inBatches(manifests);
  // The server checks one batch at a time, so several are all checked before any is written.
  if (options.dryRun || batches.length > 1) {
    const rehearsal = await send(client, batches, true);
    if (rehearsal.problems.length > 0) return { ...rehearsal, items: [] };
    if (options.dryRun) return rehearsal;
  }
  return send(client, batches, false);
}

function inBatches(manifests: readonly Manifest[]): Manifest[][] {
  const batches: Manifest[][] = [];
  let room = 0;
  for (const manifest of manifests) {
    const characters = JSON.stringify(manifest.value).length;
    if (characters > room) {
      batches.push([]);
      room = batchCharacters;
    }
    batches.at(-1)?.push(manifest);
    room -= characters;
  }
  return batches;
}

async function send(client: ApiClient, batches: readonly Manifest[][], dryRun: boolean) {
  const outcome: Outcome = { items: [], problems: [], warnings: [] };
  for (const [index, batch] of batches.entries()) {
    showProgress(`${dryRun ? "checking" : "applying"}: ${index} of ${batches.length} batches`);
    const located = (problem: Problem) => {
      const [, item, ...path] = pathOf(problem);
      const manifest = batch[Number(item)];
      return manifest ? [locate(manifest, problemAt(path, problem.message))] : [];
    };
    try {
      const body = { items: batch.map((manifest) => manifest.value), dryRun };
      const call = { method: "POST", path: applyPath, body, timeoutMs: 300_000 } as const;
      const { items, warnings } = applyAnswer.parse(await client.json(call));
      outcome.items.push(...items);
      outcome.warnings.push(...warnings.flatMap(located));
    } catch (error) {
      if (!hasReason(error, "Invalid") || error.problems.length === 0) throw error;
      outcome.problems.push(...error.problems.flatMap(located));
      if (!dryRun) break;
    }
  }
  return outcome;
}

function lineFor({ kind, name, action, statusOwner }: Applied, { dryRun }: Options): Line {
  return [
    `${kind.toLowerCase()}/${name} `,
    styled(action === "unchanged" ? "dim" : "green", action),
    statusOwner ? ` (status left to its owner, ${statusOwner})` : "",
    dryRun ? " (dry run)" : "",
  ];
}
