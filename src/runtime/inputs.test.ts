import { expect, test } from "vitest";
import { aSeries, aStock, syncTime } from "../../test/support/extraction.ts";

const extractor = "node_exporter_host_cpu_usage_extractor";
const metric = { alias: "node_exporter_cpu_usage_pct" };

function withSources() {
  const stock = aStock({});
  for (const [name, domain] of [
    ["a", "manila"],
    ["b", "nova"],
    ["c", "cinder"],
  ]) {
    stock.put(name, { table: "prometheus", domain, metric, rows: [aSeries({ node: name })] });
  }
  return stock;
}

test.each([
  { spec: { datasources: ["c"] }, want: "c" },
  { spec: {}, want: "b" },
  { spec: { schedulingDomain: "pods" }, want: "a" },
])("of several with one alias, reads $want for $spec", ({ spec, want }) => {
  expect(withSources().run(extractor, spec).features[0].ComputeHost).toBe(want);
});

test("no other Datasource stands in for a listed one that has yet to sync", () => {
  expect(() => withSources().run(extractor, { datasources: ["late"] })).toThrow(
    "it lacks the rows of a Datasource with the alias node_exporter_cpu_usage_pct; nothing has come from late",
  );
});

test("only a change to what was read makes a result out of date", () => {
  const stock = aStock({ hypervisors: [], aggregates_v2: [] });
  const { inputs } = stock.run("host_pinned_projects_extractor");
  stock.put("flavors", { table: "openstack_flavors_v2", rows: [] });
  expect(inputs.areUnchanged).toBe(true);
  stock.put("projects", { table: "openstack_projects", rows: [] });
  expect(inputs.areUnchanged).toBe(false);
});

test("a result goes stale with its first input, also through another Knowledge", () => {
  const contention = { vrops_hostsystem_cpu_contention_long_term_percentage: [aSeries({})] };
  const stock = aStock({}, { vrops_virtualmachine_x: [aSeries({})], ...contention });
  stock.put("servers", { table: "openstack_servers_v4", rows: [], asOf: syncTime - 5 });
  stock.run("vrops_hostsystem_resolver");
  expect(stock.run("vrops_hostsystem_contention_long_term_extractor").known).toMatchObject({
    staleAt: syncTime + 599_995,
    limitedBy: "the Datasource servers",
  });
});
