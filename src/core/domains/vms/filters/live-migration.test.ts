import { expect, test } from "vitest";
import { intent, tryFilter, verdictOf } from "../../../../../test/steps/trial.ts";
import { aHypervisor } from "../../../../../test/support/resources.ts";

const filter = "filter_live_migratable";
const lists = {
  supportedCpuModes: ["mode/custom"],
  supportedFeatures: ["sev"],
  supportedDevices: ["video", "video/none"],
};
const offering = (changes = {}, cpuArch = "x86_64") => ({
  status: { capabilities: { cpuArch }, domainCapabilities: { ...lists, ...changes } },
});
const lacks = "never lacks-source-feature";
const others = [aHypervisor("source", offering())];
const request = intent("live_migrate", { source_host: ["source"] });

test.each([
  { name: "keeps a twin", host: offering(), want: "pass" },
  {
    name: "keeps a host that has more",
    host: offering({ supportedFeatures: ["sgx", "sev"] }),
    want: "pass",
  },
  {
    name: "drops another architecture",
    host: offering({}, "aarch64"),
    want: "never other-architecture",
  },
  {
    name: "needs each CPU mode",
    host: offering({ supportedCpuModes: ["mode/maximum"] }),
    want: lacks,
  },
  {
    name: "needs each feature",
    host: offering({ supportedFeatures: [] }),
    trustCaller: true,
    want: lacks,
  },
  { name: "needs each device", host: offering({ supportedDevices: ["video"] }), want: lacks },
  { name: "drops a host that lists nothing", host: {}, want: "never not-comparable" },
  {
    name: "leaves a host that lists nothing to a trusted caller",
    host: {},
    trustCaller: true,
    want: "unchecked not-comparable",
  },
  {
    name: "leaves an unknown architecture to a trusted caller",
    host: offering({}, "unknown"),
    trustCaller: true,
    want: "unchecked not-comparable",
  },
  {
    name: "does not exclude the source",
    request: intent("live_migrate", { source_host: "a" }),
    want: "pass",
  },
  {
    name: "is off without a source",
    request: intent("live_migrate", { source_host: [""] }),
    want: "pass",
  },
  {
    name: "is off for a resize",
    request: intent("resize", { source_host: "source" }),
    want: "pass",
  },
])("filter_live_migratable $name", (row) => {
  expect(verdictOf(filter, { others, request, ...row })).toBe(row.want);
});

test("an unknown source fails the request, naming the filter", () => {
  expect(tryFilter(filter, { request })).toMatchObject({
    outcome: "failed",
    hosts: [],
    explanation: { steps: [{ step: filter, failure: "the source host source has no Hypervisor" }] },
  });
});
