import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadCommands } from "../../src/app/commands.ts";
import { loadDomains } from "../../src/app/domains.ts";
import { flags } from "../../src/app/settings/flags.ts";
import { settingsSchema } from "../../src/app/settings/schema.ts";
import { collectionPath } from "../../src/core/resources/kind.ts";
import { kinds } from "../../src/core/resources/kinds.ts";
import { finish } from "../../src/core/work.ts";
import { crds } from "../../src/features/admission/crds.ts";
import { extractors } from "../../src/features/knowledge/extractors/catalog.ts";
import { impls } from "../../src/features/kpis/impls/catalog.ts";
import { standingOf } from "../../src/features/kpis/standing.ts";
import { exitCodes } from "../../src/runtime/cli/command.ts";
import { root } from "../support/berth.ts";
import { aStock } from "../support/kpis.ts";
import { fieldsOf, jsonSchemaOf } from "./fields.ts";
import { served } from "./served.ts";

const read = (path: string) => readFileSync(join(root, path), "utf8");
const allIn = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, it]) => it);

function commandLines(command) {
  const at = `berth ${command.name()}`;
  const takes = (it) => (it.required ? " VALUE" : it.optional ? " [VALUE]" : "");
  return [
    at,
    ...command.registeredArguments.map(
      (it, place) =>
        `${at} argument ${place + 1}${it.required ? "" : "?"}${it.variadic ? "..." : ""}`,
    ),
    ...command.options.flatMap((it) => {
      const flag = `${at} ${it.long}`;
      const variables = it.envVar ? [it.envVar] : allIn(it.description, /env: (\w+)/g);
      return [
        `${flag}${takes(it)}${it.mandatory ? ", mandatory" : ""}`,
        ...(it.short ? [`${flag} is ${it.short}`] : []),
        ...(it.argChoices ?? []).map((choice) => `${flag} = ${choice}`),
        ...variables.map((name) => `${flag} from ${name}`),
      ];
    }),
  ];
}

function variableLines() {
  const files = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" });
  return files
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .flatMap((file) => allIn(read(join("src", file)), /\benv(?:\.|\(")([A-Z][A-Z_]+)\b/g));
}

function settingLines([key, schema]) {
  // The folder's default is in the user's home.
  const fallback = key === "data" ? undefined : schema.def.defaultValue;
  return [
    `${key} is ${flags.get(schema).flag.split(" ")[0]}`,
    ...fieldsOf(jsonSchemaOf(schema), key).filter((line) => line.includes(" = ")),
    ...(fallback === undefined ? [] : [`${key} defaults to ${JSON.stringify(fallback)}`]),
  ];
}

function routeLines(at: string, { description, parameters = [], requestBody, responses }) {
  const schemaOf = (part) => part?.content?.["application/json"]?.schema;
  const roles = /^Roles: (.*)\./.exec(description)?.[1].split(", ") ?? ["anyone"];
  const access = roles.map((role) => `${at} allows ${role}`);
  // A resource's fields stand under its kind, and all kinds take the same parameters.
  const isResource = / \/apis?\//.test(at);
  if (isResource && !at.includes("/hypervisors")) return access;
  return [
    ...access,
    ...parameters.flatMap((it) =>
      fieldsOf(it.schema, `${at} ${it.in}.${it.name}${it.required ? "" : "?"}`),
    ),
    ...fieldsOf(isResource ? undefined : schemaOf(requestBody), `${at} body`),
    ...fieldsOf(schemaOf(responses?.[200]), `${at} answer`),
  ];
}

function stepLines({ name, builtIns, filters, weighers, detectors = [] }) {
  return [
    ...[...builtIns.keys()].map((pipeline) => `${name} pipeline ${pipeline}`),
    ...Object.entries({ filter: filters, weigher: weighers, detector: detectors }).flatMap(
      ([role, steps]) =>
        steps.flatMap((step) => {
          const at = `${name} ${role} ${step.name}`;
          return [at, ...fieldsOf(jsonSchemaOf(step.params), `${at} params`)];
        }),
    ),
  ];
}

function kpiLines(impl: string) {
  const stock = aStock();
  const shelves = new Proxy(stock.shelves, {
    get: (stocked, name) => stocked[name] ?? { all: [] },
  });
  const { task } = standingOf({ impl }, { ...stock, shelves }, 0);
  return [`KPI ${impl}`, ...finish(task.work).map(({ name }) => `KPI ${impl} gives ${name}`)];
}

/** All that users' programs can rely on, as lines by topic. */
export async function surfaceToday(): Promise<Record<string, string[]>> {
  const { paths, metrics } = await served();
  const exported = allIn(read("src/index.ts"), /^export (?:type )?\{(.*?)\}/gms);
  const topics = {
    commands: [
      ...(await loadCommands()).flatMap(commandLines),
      ...Object.entries(exitCodes).map(([meaning, code]) => `exit ${code} means ${meaning}`),
    ],
    variables: variableLines(),
    settings: Object.entries(settingsSchema.shape).flatMap(settingLines),
    chart: fieldsOf(JSON.parse(read("deploy/chart/values.schema.json")), "values"),
    routes: Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).flatMap(([method, it]) =>
        routeLines(`${method.toUpperCase()} ${path}`, it),
      ),
    ),
    exports: exported.flatMap((list) => allIn(list, /(\w+)\s*(?:,|$)/g)),
    kinds: [
      ...kinds.flatMap((kind) => [
        `${kind.kind} at ${collectionPath(kind, "NS")}`,
        ...(kind.shortNames ?? []).map((name) => `${kind.kind} is ${name}`),
      ]),
      ...crds().flatMap(({ spec }) =>
        fieldsOf(spec.versions[0].schema.openAPIV3Schema, spec.names.kind),
      ),
    ],
    steps: [
      ...Object.values(await loadDomains([])).flatMap(stepLines),
      ...Object.keys(extractors).map((name) => `extractor ${name}`),
    ],
    metrics: [
      ...metrics.flatMap(({ name, type, labels }) => [
        `${name}: ${type}`,
        ...labels.map((label) => `${name}{${label}}`),
      ]),
      ...[...impls.keys()].flatMap(kpiLines),
    ],
  };
  return Object.fromEntries(
    Object.entries(topics).map(([topic, lines]) => [topic, [...new Set(lines)].sort()]),
  );
}

export const recordPathOf = (topic: string) => join(root, "test/compat/surface", `${topic}.txt`);

export function recorded(topic: string): string[] {
  const path = recordPathOf(topic);
  return existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
}

export function without(lines: readonly string[], others: readonly string[]): string[] {
  const known = new Set(others);
  return lines.filter((line) => !known.has(line));
}
