import { describe, expect, test } from "vitest";
import { intent, ownerlessIntents, stale, verdictOf } from "../../../../../test/steps/trial.ts";

const dropped = "never other-projects-only";
const allowing = (...allowedProjects) => ({ spec: { allowedProjects } });
const inAggregates = (...list) => ({
  status: { aggregates: list.map((metadata, at) => ({ name: `g${at}`, metadata })) },
});
const tenants = (filter_tenant_id) => ({ filter_tenant_id });
const noProject = { spec: { project_id: "" } };

test.each([
  { name: "keeps a host with an empty list", host: allowing(), want: "pass" },
  { name: "keeps a listed project", host: allowing("other", "project"), want: "pass" },
  { name: "matches whole ids", host: allowing("project-2"), want: dropped },
  { name: "is off without a project", host: allowing("other"), request: noProject, want: "pass" },
])("filter_allowed_projects $name", (row) => {
  expect(verdictOf("filter_allowed_projects", row)).toBe(row.want);
});

test.each([
  { name: "no aggregates", host: {}, want: ["pass", "pass"] },
  { name: "other metadata", host: inAggregates({ ssd: "true" }), want: ["pass", "pass"] },
  { name: "an empty tenant list", host: inAggregates(tenants(" , ")), want: ["pass", "pass"] },
  {
    name: "the project among commas",
    host: inAggregates(tenants("x, project ,y")),
    want: ["pass", "pass"],
  },
  {
    name: "the project under a suffixed key",
    host: inAggregates({ ...tenants("x"), filter_tenant_id_2: "project" }),
    want: ["pass", "pass"],
  },
  {
    name: "another project under a suffixed key",
    host: inAggregates({ filter_tenant_id_2: "x" }),
    want: [dropped, dropped],
  },
  { name: "a longer id", host: inAggregates(tenants("project-2")), want: [dropped, dropped] },
  {
    name: "the project in a second aggregate",
    host: inAggregates(tenants("x"), tenants("project")),
    want: ["pass", "pass"],
  },
  {
    name: "an open aggregate beside a closed one",
    host: inAggregates(tenants("x"), {}),
    want: [dropped, "pass"],
  },
  {
    name: "tenants, and no project",
    host: inAggregates(tenants("x")),
    request: noProject,
    want: [dropped, "pass"],
  },
])("filter_aggregate_metadata and filter_project_aggregates on $name", (row) => {
  const filters = ["filter_aggregate_metadata", "filter_project_aggregates"];
  expect(filters.map((filter) => verdictOf(filter, row))).toEqual(row.want);
});

describe.each([
  "filter_allowed_projects",
  "filter_aggregate_metadata",
  "filter_project_aggregates",
])("%s", (filter) => {
  const host = { ...allowing("other"), ...inAggregates(tenants("other")) };

  test.each(ownerlessIntents)("is off for %s", (name) => {
    expect(verdictOf(filter, { host, request: intent(name) })).toBe("pass");
  });

  test("applies to a new commitment", () => {
    expect(verdictOf(filter, { host, request: intent("reserve_for_committed_resource") })).toBe(
      dropped,
    );
  });

  test.each([
    ["stale", stale.status],
    ["missing", { capacity: undefined }],
  ])("keeps others off a host whose figures are %s", (_, status) => {
    const blind = { ...host, status: { ...host.status, ...status } };
    expect(verdictOf(filter, { host: blind, trustCaller: true })).toBe(dropped);
  });
});
