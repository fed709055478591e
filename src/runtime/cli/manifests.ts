import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { cannotRead, decodeText, readText } from "../../adapters/files.ts";
import { isObject } from "../../core/json.ts";
import { describeProblem, type Path, type Problem, pathOf } from "../../core/problems.ts";
import { resource } from "../../core/resources/kind.ts";
import { kindCalled } from "../../core/resources/kinds.ts";
import { type ParsedDocument, parseDocuments } from "../yaml.ts";
import { collect } from "./command.ts";
import { complain } from "./terminal.ts";

export type Manifest = ParsedDocument & Readonly<{ file: string }>;

/** A problem, and the place in a file where a user can mend it. */
export type Located = Problem &
  Readonly<{ file: string; line: number; object?: string | undefined }>;

export type ManifestOptions = Readonly<{
  filename: readonly string[];
  only?: readonly string[];
  namespace?: string;
}>;

export function withManifestOptions(command: Command): Command {
  return command
    .requiredOption(
      "-f, --filename <path>",
      "a YAML or JSON file, a folder of them, or - for standard input",
      collect,
    )
    .option("--only <kind[/name]>", "take only these of the documents", collect)
    .option("-n, --namespace <name>", "for objects that have a namespace and name none");
}

export async function readSource(path: string): Promise<{ file: string; text: string }> {
  if (path !== "-") return { file: path, text: readText(path) };
  return { file: "standard input", text: decodeText(await buffer(process.stdin)) };
}

function filesAt(path: string): string[] {
  try {
    if (path === "-" || !statSync(path).isDirectory()) return [path];
    const names = readdirSync(path).filter((name) => /^[^.].*\.(ya?ml|json)$/i.test(name));
    return names.sort().map((name) => join(path, name));
  } catch (error) {
    throw cannotRead(path, error);
  }
}

export async function readManifests({ filename, only, namespace }: ManifestOptions) {
  let manifests: Manifest[] = [];
  const problems: Located[] = [];
  for (const path of filename.flatMap(filesAt)) {
    const { file, text } = await readSource(path);
    const parsed = parseDocuments(text);
    manifests = manifests.concat(
      parsed.documents.flatMap((document) => unlisted({ ...document, file })),
    );
    problems.push(...parsed.problems.map((problem) => ({ ...problem, file, path: "" })));
  }
  if (problems.length > 0) return { manifests, problems };
  if (only) manifests = selected(manifests, only);
  if (manifests.length === 0) throw new Error(`there are no objects in ${filename.join(", ")}`);
  return {
    manifests: namespace ? manifests.map((it) => inNamespace(it, namespace)) : manifests,
    problems,
  };
}

/** The items of a `List`, or of the `{items}` that `get` prints. */
function unlisted(manifest: Manifest): Manifest[] {
  const { value, lineOf, file } = manifest;
  const isList = isObject(value) && String(value.kind ?? "List").endsWith("List");
  const [items, at]: [unknown, Path] = isList ? [value.items, ["items"]] : [value, []];
  if (!Array.isArray(items)) return [manifest];
  return items.map((item: unknown, index) => ({
    file,
    value: item,
    lineOf: (path) => lineOf([...at, index, ...path]),
  }));
}

function identityOf({ value }: Manifest): { kind: string; name: string } | undefined {
  if (!isObject(value) || typeof value.kind !== "string") return undefined;
  const name = isObject(value.metadata) ? value.metadata.name : undefined;
  return { kind: value.kind, name: typeof name === "string" ? name : "" };
}

function selected(manifests: readonly Manifest[], only: readonly string[]): Manifest[] {
  const chosen = new Set(
    only.flatMap((choice) => {
      const [word = "", name] = choice.split("/");
      const kind = kindCalled(word)?.kind ?? word;
      const matching = manifests.filter((manifest) => {
        const identity = identityOf(manifest);
        return identity?.kind === kind && (name === undefined || identity.name === name);
      });
      if (matching.length === 0) throw new Error(`--only ${choice} matches no document`);
      return matching;
    }),
  );
  return manifests.filter((manifest) => chosen.has(manifest));
}

function inNamespace(manifest: Manifest, namespace: string): Manifest {
  const object = resource.safeParse(manifest.value).data;
  if (!object) return manifest;
  return { ...manifest, value: { ...object, metadata: { namespace, ...object.metadata } } };
}

export function locate(manifest: Manifest, problem: Problem): Located {
  const identity = identityOf(manifest);
  const object = identity && `${identity.kind.toLowerCase()}/${identity.name}`;
  return { ...problem, file: manifest.file, line: manifest.lineOf(pathOf(problem)), object };
}

function describeLocated(located: Located): string {
  const { file, line, object } = located;
  return `${file}:${line}: ${object ? `${object}: ` : ""}${describeProblem(located)}`;
}

export function reportLocated(problems: readonly Located[], warnings: readonly Located[]): void {
  for (const warning of warnings) complain(`warning: ${describeLocated(warning)}`);
  for (const problem of problems) complain(`error: ${describeLocated(problem)}`);
}
