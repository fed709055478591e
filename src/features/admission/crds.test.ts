import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { berth, root } from "../../../test/support/berth.ts";
import { crds, crdsAsYaml } from "./crds.ts";

test("the chart's CRDs are current; if not, run `npm run crds`", () => {
  expect(readFileSync(join(root, "deploy/chart/definitions/berth.yaml"), "utf8")).toBe(
    crdsAsYaml(),
  );
});

test("Kubernetes' own kinds get no CRD", () => {
  const names = crds().map(({ spec }) => spec.names.kind);
  expect(names).toEqual(expect.arrayContaining(["Hypervisor", "Pipeline"]));
  expect(names.filter((name) => ["Secret", "Lease", "Event"].includes(name))).toEqual([]);
});

test("berth crds prints the same as YAML documents and as a JSON list", async () => {
  const [yaml, json] = await Promise.all([berth(["crds"]), berth(["crds", "-o", "json"])]);
  const items = parseAllDocuments(yaml.stdout, { version: "1.1" }).map((it) => it.toJS());
  expect(items).toEqual(crds());
  expect(JSON.parse(json.stdout)).toEqual({ apiVersion: "v1", kind: "List", items });
});
