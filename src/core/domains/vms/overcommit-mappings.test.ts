import { expect, test } from "vitest";
import { mergePatch } from "../../json.ts";
import { mappedAnnotation, mappingPatch, overcommitMapping } from "./overcommit-mappings.ts";

const mappings = ["!HANA:cpu=4+memory=1.5", "GOLD:cpu=2"].map((it) => overcommitMapping.parse(it));

test.each([
  { name: "applies a match", traits: [], want: { cpu: 4, memory: 1.5 } },
  { name: "lets the later one win", traits: ["GOLD"], want: { cpu: 2, memory: 1.5 } },
  { name: "leaves a host that matches none", traits: ["HANA"], has: { cpu: 3 }, want: { cpu: 3 } },
  { name: "keeps a ratio set by hand", traits: [], has: { cpu: 3 }, want: { cpu: 3, memory: 1.5 } },
  { name: "takes its own back", traits: ["HANA"], has: { cpu: 4 }, wrote: { cpu: 4 } },
  {
    name: "keeps one of its own that was changed by hand",
    traits: ["HANA"],
    has: { cpu: 8, memory: 1.5 },
    wrote: { cpu: 4, memory: 1.5 },
    want: { cpu: 8 },
  },
])("$name, and then rests", ({ traits, has, wrote, want }) => {
  const annotations = wrote && { [mappedAnnotation]: JSON.stringify(wrote) };
  const host = {
    metadata: { name: "a", annotations },
    spec: { overcommit: has },
    status: { traits },
  };
  const patched = mergePatch(host, mappingPatch(host, mappings) ?? {});
  expect(patched.spec.overcommit).toEqual(want);
  expect(mappingPatch(patched, mappings)).toBeUndefined();
});

test.each([
  { overcommit: { cpu: 2 } },
  { overcommit: { cpu: 2 }, hasTrait: "A", hasntTrait: "B" },
  { overcommit: { cpu: 0.5 }, hasTrait: "A" },
  "A:cpu=lots",
])("refuses %j", (mapping) => {
  expect(overcommitMapping.safeParse(mapping).success).toBe(false);
});
