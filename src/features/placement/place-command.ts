import type { Command } from "commander";
import type { ApiClient } from "../../adapters/kubernetes/client.ts";
import { hasReason } from "../../adapters/store/api-error.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { describeProblem, type Problem, pathOf } from "../../core/problems.ts";
import { exitCodes, Refusal, show, UsageError, wholeNumber } from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { readSource } from "../../runtime/cli/manifests.ts";
import { atFlag, described, type VmFlags, withVmFlags } from "../../runtime/cli/vm-flags.ts";
import { parseDocuments } from "../../runtime/yaml.ts";
import { account } from "./account.ts";
import { fetchExplained } from "./explain-command.ts";
import { decisionHeader, schedulerAnswer } from "./formats.ts";

type Options = ClientOptions &
  VmFlags &
  Readonly<{ filename?: string; id?: string; limit?: number; claim?: boolean }>;

/** A body, and how to point at the flag or line that one of its fields came from. */
type Source = Readonly<{ body: JsonObject; describe(problem: Problem): string }>;

export function placeCommand(): Command {
  const command = clientCommand(
    "place",
    "choose a host for one VM and say why; a dry run unless --claim",
    "berth place --cpu 8 --memory 32Gi --zone az-a",
    "berth place -f examples/requests/nova.json --claim",
  ).option(
    "-f, --filename <file>",
    "a Nova request or a /v1/placements body; - for standard input",
  );
  return withVmFlags(command)
    .option("--id <id>", "the VM's id; a repeat keeps its claim")
    .option("--limit <count>", "the most hosts to list", wholeNumber)
    .option("--claim", "hold the room, until the host reports the VM or `berth release`")
    .action(async (options: Options) => {
      const { filename } = options;
      const source = filename ? await fromFile(filename, options) : fromFlags(options);
      const client = connect(options);
      const { decisionId, hosts } = await ask(client, source.body, options).catch((error) => {
        if (!hasReason(error, "BadRequest") || error.problems.length === 0) throw error;
        throw new Refusal(error.problems.map(source.describe));
      });
      const decision = await fetchExplained(client, decisionId);
      const result = { id: decision.workloadId, hosts, decisionId, decision };
      show(options, result, () => account(decision));
      if (hosts.length === 0) process.exitCode = exitCodes.refused;
    });
}

function fromFlags(options: Options): Source {
  if (options.cpu && options.memory)
    return { body: { id: options.id, ...described(options) }, describe: atFlag };
  throw new UsageError("give --cpu and --memory, or a request with -f");
}

async function fromFile(path: string, options: Options): Promise<Source> {
  if (options.id || Object.values(described(options)).some(Boolean)) {
    throw new UsageError(
      "-f describes the whole VM; only --pipeline, --limit and --claim go with it",
    );
  }
  const { file, text } = await readSource(path);
  const { documents, problems } = parseDocuments(text);
  const [problem] = problems;
  if (problem) throw new Error(`${file}:${problem.line}: ${problem.message}`);
  const [document, second] = documents;
  const body = document?.value;
  if (isObject(body) && "apiVersion" in body) {
    throw new Error(`${file} holds resources, not a request; \`berth apply -f\` takes those`);
  }
  if (!document || second || !isObject(body)) {
    throw new Error(`${file} must hold one request, as a JSON or YAML object`);
  }
  if (options.claim && body.dryRun === true) {
    throw new UsageError(`${file} says dryRun: true, so it cannot go with --claim`);
  }
  const describe = (problem: Problem) =>
    (problem.path === "pipeline" || problem.path === "limit") && options[problem.path]
      ? atFlag(problem)
      : `${file}:${document.lineOf(pathOf(problem))}: ${describeProblem(problem)}`;
  return { body, describe };
}

async function ask(client: ApiClient, request: JsonObject, { claim, pipeline, limit }: Options) {
  const isNova = "spec" in request;
  const { body, headers } = await client.exchange({
    method: "POST",
    path: isNova ? "/scheduler/nova/external" : "/v1/placements",
    query: { dryRun: !claim },
    body: { ...request, pipeline: pipeline ?? request.pipeline, limit: limit ?? request.limit },
  });
  const hosts = schedulerAnswer.parse(body).hosts.slice(0, limit);
  return { decisionId: String(headers[decisionHeader]), hosts };
}
