import { type Command, Option } from "commander";
import { z } from "zod";
import { readText } from "../../adapters/files.ts";
import { isObject, type JsonObject, withoutNulls } from "../../core/json.ts";
import { check, describeProblem, pathOf } from "../../core/problems.ts";
import { splitCommas } from "../../core/text.ts";
import { collect, UsageError } from "../../runtime/cli/command.ts";
import { type ParsedDocument, parseDocuments } from "../../runtime/yaml.ts";
import { unusedCortexKeys } from "./cortex-config.ts";
import { flags } from "./flags.ts";
import { clashIn, type Settings, settingGroups, settingsSchema } from "./schema.ts";

/** The flag and the variable that give one setting. */
function sourceOf(key: string, schema: z.ZodType, heading: string) {
  const { flag = "", help = "" } = flags.get(schema) ?? {};
  const option = new Option(flag).helpGroup(`${heading}:`);
  const variable = `BERTH_${option.name().toUpperCase().replaceAll("-", "_")}`;
  const fallback: unknown = schema instanceof z.ZodPrefault ? schema.def.defaultValue : undefined;
  const isList = Array.isArray(fallback);
  const hint =
    fallback === undefined || fallback === false || isList ? "" : `default: ${fallback}, `;
  option.description = `${help} (${isList ? "repeatable, " : ""}${hint}env: ${variable})`;
  if (isList) option.argParser(collect);
  return { key, option, variable, isList };
}

const sources = Object.entries(settingGroups).flatMap(([heading, group]) =>
  Object.entries<z.ZodType>(group).map(([key, schema]) => sourceOf(key, schema, heading)),
);

export const configOption = (help: string) =>
  new Option("--config <file>", help).env("BERTH_CONFIG");

export function withSettingFlags(command: Command): Command {
  const config = configOption("settings in YAML or JSON");
  for (const option of [config, ...sources.map((it) => it.option)]) command.addOption(option);
  return command;
}

/** A flag wins over a variable, and a variable over the file. */
export function readSettings(
  options: JsonObject,
  env: NodeJS.ProcessEnv,
  onWarning: (text: string) => void = () => {},
): Settings {
  const file = typeof options.config === "string" ? options.config : undefined;
  const document = file ? readConfig(file) : undefined;
  const given = new Map(Object.entries(withoutNulls(document?.value) ?? {}));
  const unused = unusedCortexKeys(Object.fromEntries(given), Object.keys(settingsSchema.shape));
  for (const key of unused) given.delete(key);
  if (unused.length > 0) onWarning(`${file}: Berth has no use for ${unused.join(", ")}`);
  const origins = new Map<PropertyKey | undefined, string>();
  for (const { key, option, variable, isList } of sources) {
    const [flagged, text] = [options[option.attributeName()], env[variable]];
    if (flagged === undefined && !text) continue;
    given.set(key, flagged ?? (isList ? splitCommas(text ?? "") : text));
    origins.set(key, flagged === undefined ? variable : `--${option.name()}`);
  }
  const checked = check(settingsSchema, Object.fromEntries(given));
  if (checked.ok) {
    const clash = clashIn(checked.value);
    if (clash) throw new UsageError(clash);
    return checked.value;
  }
  const lines = checked.problems.map((problem) => {
    const path = pathOf(problem);
    const origin = origins.get(path[0]);
    if (origin) return `${origin}: ${problem.message}`;
    return `${file}:${document?.lineOf(path)}: ${describeProblem(problem)}`;
  });
  throw new UsageError(lines.join("\n"));
}

function readConfig(file: string): ParsedDocument | undefined {
  const { documents, problems } = parseDocuments(readText(file));
  const [[problem], [document, second]] = [problems, documents];
  if (problem) throw new UsageError(`${file}:${problem.line}: ${problem.message}`);
  if (second || (document && !isObject(document.value))) {
    throw new UsageError(`${file} must hold one object, with a key for each setting`);
  }
  return document;
}
