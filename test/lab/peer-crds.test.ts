import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { kinds } from "../../src/core/resources/kinds.ts";
import { admission } from "../../src/features/admission/admit.ts";
import { cleanUp } from "../support/berth.ts";
import { publicData } from "../support/public-data.ts";
import { aHypervisor, aPipeline } from "../support/resources.ts";
import { startCluster } from "./support/cluster.ts";

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.installCrds("deploy/chart/definitions");
}, 900_000);
afterAll(cleanUp);

const peers = ["cortex/crds", "cortex/crds/2026-02", "hypervisor"].flatMap((folder) =>
  readdirSync(publicData(folder))
    .filter((file) => file.endsWith(".yaml"))
    .flatMap((file) => {
      const { spec } = parse(readFileSync(join(publicData(folder), file), "utf8"));
      const kind = kinds.find((it) => it.kind === spec.names.kind);
      return kind ? { file: `${folder}/${file}`, kind, spec } : [];
    }),
);

/** A value with every field of a schema. Each turn takes the next value of every enum. */
function filled(schema, turn) {
  if (schema.enum) return schema.enum[turn % schema.enum.length];
  if (schema["x-kubernetes-int-or-string"]) return turn % 2 ? "16Gi" : 2 ** 30;
  if (schema.format === "date-time") return "2030-01-31T12:00:00Z";
  if (schema.type === "array") return [filled(schema.items, turn)];
  const scalar = { string: "text", integer: 2, number: 1.5, boolean: true }[schema.type];
  if (scalar) return scalar;
  if (schema.additionalProperties) return { key: filled(schema.additionalProperties, turn) };
  const fields = Object.entries(schema.properties ?? {});
  return Object.fromEntries(fields.map(([name, field]) => [name, filled(field, turn)]));
}

/** Beyond the peer's schema, a pipeline needs a real domain and only its own type's steps. */
function asPipeline({ filters, weighers, detectors, ...rest }) {
  const spec = { ...rest, schedulingDomain: "nova" };
  return spec.type === "detector" ? { ...spec, detectors } : { ...spec, filters, weighers };
}

/** The filled-in step is called "text". Its params are beside the point here. */
const steps = [{ name: "text", bind: () => ({ ok: true }) }];
const admit = admission(
  [{ name: "nova", filters: steps, weighers: steps, detectors: steps }],
  () => [],
);

describe.each(peers)("$file", ({ file, kind, spec }) => {
  const [version] = spec.versions;

  test("names the same resource as Berth's", () => {
    expect([`${spec.group}/${version.name}`, spec.names.plural, spec.scope]).toEqual([
      kind.apiVersion,
      kind.plural,
      kind.namespaced ? "Namespaced" : "Cluster",
    ]);
  });

  test("an object with every field and each enum value is admitted and kept whole", async () => {
    for (let turn = 0; turn < 12; turn++) {
      const { spec, status } = filled(version.schema.openAPIV3Schema, turn);
      const object = {
        ...{ apiVersion: kind.apiVersion, kind: kind.kind, status },
        metadata: { name: `${file.replace(/[^a-z0-9]/g, "-")}-${turn}` },
        spec: kind.kind === "Pipeline" ? asPipeline(spec) : spec,
      };
      expect(admit(object).problems).toBeUndefined();
      const created = await cluster.store.create(kind, object);
      const stored = await cluster.store.replace(kind, { ...created, status }, "status");
      expect([stored.spec, stored.status]).toEqual([object.spec, status]);
    }
  });
});

test("kubectl applies params in both encodings, and keeps unknown fields", async () => {
  const filters = [
    { name: "as_object", params: { a: [1] }, ofAPeer: true },
    { name: "as_list", params: [{ key: "a", intValue: 1 }] },
  ];
  const pipeline = aPipeline("both", { filters });
  const applied = await cluster.kubectl(
    ["apply", "-o", "json", "-f", "-"],
    JSON.stringify(pipeline),
  );
  expect(applied.stderr).toBe("");
  expect(JSON.parse(applied.stdout).spec).toEqual(pipeline.spec);
});

test("kubectl get shows the kind's columns, and two writers' conditions merge", async () => {
  const host = aHypervisor("shown");
  await cluster.kubectl(["apply", "-f", "-"], JSON.stringify(host));
  for (const type of ["Ready", "Other"]) {
    const status = { ...host.status, conditions: [{ type, status: "True" }] };
    const apply = ["apply", "--server-side", "--subresource=status", `--field-manager=${type}`];
    await cluster.kubectl([...apply, "-f", "-"], JSON.stringify({ ...host, status }));
  }
  const { stdout } = await cluster.kubectl(["get", "hv", "shown"]);
  expect(stdout).toMatch(/^NAME +ZONE +READY .* AGE\nshown +az-a +True +32 +0 +128Gi /);
});
