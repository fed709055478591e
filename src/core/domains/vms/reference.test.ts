import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { compilePipeline } from "../../engine/pipeline.ts";
import { parse } from "../../problems.ts";
import { pipelineKind } from "../../resources/pipeline.ts";
import { callOptions } from "../wire.ts";
import { vmDomain } from "./domain.ts";
import { intent as intents } from "./vm.ts";

const page = (name) => readFileSync(new URL(`../../../../docs/${name}`, import.meta.url), "utf8");
const [pipelines, nova] = [page("pipelines.md"), page("nova.md")];
const rowOf = (text, name) => text.split("\n").find((line) => line.startsWith(`| \`${name}\` `));

test.each([...vmDomain.filters, ...vmDomain.weighers, ...vmDomain.detectors])(
  "the reference has a row for $name, with its params",
  ({ name, params }) => {
    const row = rowOf(pipelines, name);
    expect(row).toBeDefined();
    for (const param of Object.keys(params.shape ?? {})) {
      // The four params of a line go by their prefix.
      const named = param.replace(/(?<=[A-Z]\w*?)(Activation)?(Lower|Upper)Bound(Pct)?$/, "");
      expect(row.includes(`\`${param}\``) || row.includes(`\`${named}\``), param).toBe(true);
    }
  },
);

test.each([...vmDomain.builtIns.keys()])("the reference has a row for the built-in %s", (name) => {
  expect(rowOf(pipelines, name)).toBeDefined();
});

test("the reference's example is a valid Pipeline", () => {
  const [, example] = /```yaml\n(apiVersion.*?)```/s.exec(pipelines);
  const { spec } = parse(pipelineKind.schema, parseYaml(example));
  expect(compilePipeline("example", spec, vmDomain)).toMatchObject({
    brokenFilters: [],
    brokenWeighers: [],
  });
});

test.each([...intents.options, ...Object.keys(callOptions.parse({}))])(
  "the Nova page names %s",
  (name) => {
    expect(nova).toContain(`\`${name}\``);
  },
);
