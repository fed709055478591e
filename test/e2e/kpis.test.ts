import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import {
  cleanUp,
  eventually,
  onCleanUp,
  berth as runBerth,
  startBerth,
  temporaryFolder,
} from "../support/berth.ts";
import { samplesIn, valuesOf } from "../support/metrics.ts";
import { aNovaRequest } from "../support/nova.ts";
import { OpenStackDouble } from "../support/openstack-double.ts";
import { aDatasource, addServices, aKeystoneSecret } from "../support/openstack-services.ts";
import { aHypervisor, aPipeline, aReservation } from "../support/resources.ts";

const api = "/apis/cortex.cloud/v1alpha1";
const object = (kind, name, spec) => ({
  apiVersion: "cortex.cloud/v1alpha1",
  kind,
  metadata: { name },
  spec,
});
const aKpi = (name, impl, more = {}) =>
  object("KPI", name, { schedulingDomain: "nova", impl, ...more });

let berth;
let double;
beforeAll(async () => {
  double = await OpenStackDouble.start();
  onCleanUp(() => double.stop());
  addServices(double);
  double.state.populate({ hosts: 1, servers: 2 });
  berth = await startBerth({ args: ["--metrics-prefix", "cortex_"] });
});
afterAll(cleanUp);

const scrape = async () => samplesIn(await berth.get("/metrics"));
const shows = (metric, labels, want) =>
  eventually(
    async () =>
      expect(valuesOf(await scrape(), `cortex_${metric}`, ...labels)).toEqual(want) ?? true,
  );
const statusWhen = (name, reason) =>
  eventually(async () => {
    const { status } = await berth.get(`${api}/kpis/${name}`);
    return status.conditions[0].reason === reason && status;
  });

test("metrics are there while the dependencies are ready, and follow their data", async () => {
  const dependencies = { datasources: [{ name: "servers" }] };
  await berth.apply(aKpi("flavors", "flavor_running_vms_kpi", { dependencies }));
  await eventually(async () => {
    const status = await statusWhen("flavors", "UnreadyDependencies");
    return status.conditions[0].message === "the Datasource servers does not exist";
  });
  await shows("flavor_running_vms", [], {});

  await berth.apply(
    aKeystoneSecret(double.cloud.authUrl),
    aDatasource("servers", "nova", "servers", { syncInterval: "1s" }),
  );
  expect(await statusWhen("flavors", "AllDependenciesReady")).toMatchObject({
    ...{ readyDependencies: 1, totalDependencies: 1, dependenciesReadyFrac: "1/1" },
    conditions: [{ status: "True" }],
  });
  await shows("flavor_running_vms", ["project_id"], { "project-0": 1, "project-1": 1 });
  double.state.deleteServer([...double.state.servers.values()][0]);
  await shows("flavor_running_vms", ["project_id"], { "project-1": 1 });

  await berth.call("DELETE", `${api}/kpis/flavors`);
  await shows("flavor_running_vms", [], {});
});

test("an edit of opts applies at once, and KPIs that overlap give each series once", async () => {
  const states = (name, domain) =>
    aKpi(name, "kpi_state_kpi", { opts: { kpiSchedulingDomain: domain } });
  await berth.apply(states("a", "nova"), {
    ...aKpi("odd", "none_such", { schedulingDomain: "pods" }),
  });
  await shows("kpi_state", ["kpi", "state"], { "a ready": 1 });
  await berth.apply(states("a", "pods"));
  await shows("kpi_state", ["kpi", "state"], { "odd unknown": 1 });
  await berth.apply(states("b", undefined));
  await shows("kpi_state", ["kpi"], { a: 1, b: 1, odd: 1 });
  const text = await berth.get("/metrics");
  expect(text.match(/^(# TYPE )?cortex_kpi_state\b/gm)).toHaveLength(4);
});

test("Decisions, Reservations and Pipelines are counted by their true state", async () => {
  const aDecision = (name, schedulingDomain, novaRaw) =>
    object("Decision", name, { schedulingDomain, resourceID: name, pipelineRef: {}, novaRaw });
  await berth.apply(
    aHypervisor("a"),
    aReservation("slot", { host: "a" }),
    aPipeline("steal", { type: "detector" }),
    ...["x", "y"].map((id) => aDecision(id, "nova", aNovaRequest(["a"], { id }))),
    aDecision("broken", "nova"),
    aDecision("ignored", "none"),
    aKpi("decisions", "decision_state_kpi"),
    aKpi("reservations", "reservation_state_kpi"),
    aKpi("counts", "multicluster_object_count_kpi", {
      opts: { gvks: ["cortex.cloud/v1alpha1/DecisionList", "cortex.cloud/v1alpha1/HistoryList"] },
    }),
  );
  await shows("decision_state", ["domain", "state"], {
    "nova success": 2,
    "nova error": 1,
    "none waiting": 1,
  });
  await shows("reservation_state", ["type", "state"], { "CommittedResourceReservation ready": 1 });
  await shows("multicluster_object_count", ["kind"], { DecisionList: 4, HistoryList: 0 });
  expect(valuesOf(await scrape(), "cortex_pipeline_state", "pipeline", "state")).toHaveProperty([
    "steal ready",
  ]);
});

test("validate and apply warn of an unknown impl and of options that it does not take", async () => {
  const items = [
    aKpi("typo", "vm_fault_kpi"),
    aKpi("odd", "vm_faults_kpi", { opts: { colour: "red" } }),
    aKpi("fine", "kpi_state_kpi", { opts: { kpiSchedulingDomain: "nova" } }),
  ];
  const file = join(temporaryFolder(), "kpis.json");
  writeFileSync(file, JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  const runs = [runBerth(["validate", "-f", file]), berth.cli(["apply", "--dry-run", "-f", file])];
  for (const { code, stderr } of await Promise.all(runs)) {
    expect([code, ...stderr.trim().split("\n")]).toEqual([
      0,
      expect.stringMatching(/kpi\/typo: spec.impl: .*did you mean "vm_faults_kpi"/),
      expect.stringMatching(/kpi\/odd: spec.opts.*"colour"/),
    ]);
  }
});
