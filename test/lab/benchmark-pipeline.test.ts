import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { generalPurpose } from "../../bench/general-purpose.ts";
import { publicData } from "../support/public-data.ts";

test("the benchmark runs the very steps of Cortex's general-purpose pipeline", () => {
  const shipped = parseAllDocuments(
    readFileSync(publicData("cortex/manifests/cortex-nova.yaml"), "utf8"),
  )
    .map((document) => document.toJS())
    .find((it) => it?.kind === "Pipeline" && it.metadata.name === generalPurpose.metadata.name);
  const withoutProse = JSON.stringify(shipped.spec, (key, value) =>
    key === "description" ? undefined : value,
  );
  expect(generalPurpose.spec).toEqual(JSON.parse(withoutProse));
});
