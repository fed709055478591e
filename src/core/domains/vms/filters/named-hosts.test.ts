import { expect, test } from "vitest";
import { verdictOf } from "../../../../../test/steps/trial.ts";
import { aCloud } from "../../../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../../../test/support/nova.ts";
import { aHypervisor } from "../../../../../test/support/resources.ts";

test.each([
  { name: "drops an ignored host", spec: { ignore_hosts: ["a"] }, want: "never ignored" },
  { name: "matches whole names", spec: { ignore_hosts: ["aa"] }, want: "pass" },
  { name: "keeps a forced host", spec: { force_hosts: ["b", "a"] }, want: "pass" },
  { name: "matches a forced host in any case", spec: { force_hosts: ["A"] }, want: "pass" },
  {
    name: "drops a host that is not forced",
    spec: { force_hosts: ["aa"] },
    want: "never not-forced",
  },
  {
    name: "puts ignoring before forcing",
    spec: { force_hosts: ["a"], ignore_hosts: ["a"] },
    want: "never ignored",
  },
  {
    name: "takes empty lists as no wish",
    spec: { force_hosts: [], force_nodes: [] },
    want: "pass",
  },
  {
    name: "takes null lists as no wish",
    spec: { force_hosts: null, ignore_hosts: null },
    want: "pass",
  },
  {
    name: "drops a host without the forced node",
    spec: { force_nodes: ["b"] },
    want: "never not-forced",
  },
  {
    name: "needs both the host and the node",
    spec: { force_hosts: ["a"], force_nodes: ["b"] },
    want: "never not-forced",
  },
])("filter_host_instructions $name", ({ spec, want }) => {
  expect(verdictOf("filter_host_instructions", { request: { spec } })).toBe(want);
});

test("a forced node is traced to its host through the offer", () => {
  const hosts = ["a", "b"].map((host) => ({ host, hypervisor_hostname: `${host}.example.org` }));
  const body = { ...aNovaRequest(["a", "b"], { spec: { force_nodes: ["b.example.org"] } }), hosts };
  expect(aCloud([aHypervisor("a"), aHypervisor("b")]).nova(body).hosts).toEqual(["b"]);
});

test.each([
  { excludedHosts: ["a"], want: "never excluded" },
  { excludedHosts: ["aa", "A"], want: "pass" },
  { excludedHosts: [], want: "pass" },
])("filter_exclude_hosts with $excludedHosts says $want", ({ excludedHosts, want }) => {
  expect(verdictOf({ name: "filter_exclude_hosts", params: { excludedHosts } })).toBe(want);
});
