import { expect, test } from "vitest";
import { aKnowledge } from "../../../test/support/knowledge.ts";
import { aHypervisor, aPipeline, aReservation } from "../../../test/support/resources.ts";
import { vmDomain } from "../../core/domains/vms/domain.ts";
import { describeProblem } from "../../core/problems.ts";
import { admission } from "./admit.ts";

const admit = admission([vmDomain], () => []);
const matching = (patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const host = (fields) => aHypervisor("a", fields);
const pipeline = (spec) => aPipeline("p", spec);

test.each([
  ["text", "hello", [/must be an object .* not plain text/]],
  ["a misspelt kind", { ...host({}), kind: "Hypervisr" }, [/^kind: .*did you mean "Hypervisor"/]],
  [
    "another version",
    { ...host({}), apiVersion: "v1" },
    [/^apiVersion: must be kvm.cloud.sap\/v1/],
  ],
  ["a name with capitals", aHypervisor("Node"), [/^metadata.name: must be lower-case/]],
  ["a number as a label", host({ zone: 1 }), [/labels.*put it in quotes/]],
  ["a size in GB", host({ memory: "16GB" }), [/^status.capacity.memory: must be a quantity/]],
  [
    "a misspelt field",
    host({ spec: { maintenence: "auto" } }),
    [/^spec.maintenence: .*"maintenance"/],
  ],
  [
    "a misspelt field in a list",
    host({ status: { cells: [{ cellID: 0, capacty: {} }] } }),
    [/^status.cells\[0\].capacty: .*"capacity"/],
  ],
  [
    "two cells with one id",
    host({ status: { cells: [{ cellID: 0 }, { cellID: 0 }] } }),
    [/^status.cells\[1\].cellID: there is a cell 0/],
  ],
  ["an oversized object", pipeline({ description: "x".repeat(3 * 2 ** 20) }), [/limit of 3Mi/]],
  [
    "a weigher among the filters",
    pipeline({ filters: [{ name: "best_fit" }] }),
    [/list it under weighers/],
  ],
  [
    "filters in a detector",
    pipeline({ type: "detector", filters: [{ name: "x" }] }),
    [/^spec.filters: are not allowed/],
  ],
  [
    "a detector with a selector, which it would ignore",
    pipeline({
      type: "detector",
      detectors: [{ name: "avoid_high_steal_pct", scope: { hostSelectors: [] } }],
    }),
    [/selectors do not limit a detector/],
  ],
  [
    "a query's Knowledge with a misspelt label and no Datasource",
    aKnowledge("load", "metric_by_label", { config: { lable: "host" } }),
    [/config.label: is required/, /did you mean "label"/, /must name the Datasource/],
  ],
  [
    "every fault of a pipeline at once",
    pipeline({
      filters: [{ name: "filter_corect_az" }, {}, { name: "filter_correct_az", params: { x: 1 } }],
      weighers: [{ name: "bestfit", multiplier: "2" }],
    }),
    [
      /^spec.filters\[1\].name: is required/,
      /^spec.weighers\[0\].multiplier/,
      /"filter_correct_az"\?/,
      /^spec.filters\[2\].params/,
      /"best_fit"\?/,
    ],
  ],
])("refuses %s", (_, document, want) => {
  expect(admit(document).problems.map(describeProblem)).toEqual(matching(want));
});

test.each([
  ["a plain reservation", aReservation("r"), []],
  [
    "a reservation for nobody",
    aReservation("r", { project: "" }),
    [/projectID: is not set, so no project can use/],
  ],
  [
    "a reservation of another domain",
    aReservation("r", { spec: { schedulingDomain: "cinder" } }),
    [/^spec.schedulingDomain: .*holds nothing/],
  ],
  [
    "a slot in Nova's words",
    aReservation("r", { spec: { resources: { vcpus: 2, ram: "4Gi", disk: "20Gi" } } }),
    [/^spec.resources: has no cpu and no memory/, /^spec.resources.disk: .*no disk/],
  ],
  ["a peer's field", host({ spec: { lifecycleEnabled: true } }), []],
  ["an empty field", host({ spec: null }), []],
  ["a field of no use", pipeline({ colour: "red" }), [/^spec.colour: .*no effect/]],
  ["another domain", pipeline({ schedulingDomain: "pods" }), [/does not schedule pods/]],
  [
    "capacity in the spec",
    host({ spec: { capacity: { cpu: 8 } } }),
    [/^spec.capacity: .*under status/],
  ],
  ["memory without a unit", host({ memory: 256 }), [/^status.capacity.memory: is only 256 bytes/]],
  [
    "a count of pages",
    host({ status: { cells: [{ cellID: 0, capacity: { "hugepages-1Gi": 64 } }] } }),
    [/hugepages-1Gi.*only 64 bytes/],
  ],
])("admits %s, with its warnings", (_, document, want) => {
  const { ok, warnings } = admit(document);
  expect({ ok, warnings: warnings.map(describeProblem) }).toEqual({
    ok: true,
    warnings: matching(want),
  });
});

test("a Secret gets a namespace, and its plain text is encoded", () => {
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "s" } };
  expect(admit({ ...secret, data: { a: "YQ==" }, stringData: { b: "b" } }).object).toEqual({
    ...secret,
    metadata: { name: "s", namespace: "default" },
    data: { a: "YQ==", b: "Yg==" },
  });
});
