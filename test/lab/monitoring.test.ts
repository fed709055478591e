import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { impls } from "../../src/features/kpis/impls/catalog.ts";
import {
  cleanUp,
  eventually,
  fileWith,
  onCleanUp,
  root,
  run,
  startBerth,
} from "../support/berth.ts";
import { exportOf } from "../support/kpis.ts";
import { aNovaRequest } from "../support/nova.ts";
import { OpenStackDouble } from "../support/openstack-double.ts";
import { aDatasource, addServices, aKeystoneSecret } from "../support/openstack-services.ts";
import { aHypervisor, aReservation } from "../support/resources.ts";
import { outputOf, programs } from "./support/programs.ts";
import { prometheusPrograms, startPrometheus } from "./support/prometheus.ts";

const dashboard = readFileSync(join(root, "deploy/chart/dashboards/berth.json"), "utf8");
const panels = JSON.parse(dashboard).panels.filter(({ targets }) => targets);

let berth;
let promtool;
beforeAll(async () => {
  ({ promtool } = await prometheusPrograms());
  const double = await OpenStackDouble.start();
  onCleanUp(() => double.stop());
  addServices(double);
  berth = await startBerth({ args: ["--claim-seconds", "0.5"] });
  const cortex = (kind, name, spec) => ({
    apiVersion: "cortex.cloud/v1alpha1",
    kind,
    metadata: { name },
    spec,
  });
  const weighers = [{ name: "vmware_binpack", params: { resourceWeights: { cpu: 1 } } }];
  await berth.apply(
    aHypervisor("a"),
    aHypervisor("tiny", { cpu: 1 }),
    aReservation("slot", { host: "a", spec: { availabilityZone: "az-a" } }),
    aKeystoneSecret(double.cloud.authUrl),
    aDatasource("flavors", "nova", "flavors"),
    cortex("Knowledge", "groups", { extractor: { name: "flavor_groups" } }),
    cortex("Pipeline", "blind", { schedulingDomain: "nova", type: "filter-weigher", weighers }),
  );
  await berth.nova(aNovaRequest(["a", "tiny"], { pipeline: "blind" }));
}, 900_000);
afterAll(cleanUp);

const accepted = { code: 0, stdout: "", stderr: "" };
const checkMetrics = (input) => run(promtool, ["check", "metrics"], { input });

async function rendered(metrics) {
  const values = { image: { repository: "berth" }, tokens: { secretName: "tokens" }, metrics };
  const args = ["template", "berth", join(root, "deploy/chart"), "--values", "-"];
  const text = await outputOf((await programs()).helm, args, { input: JSON.stringify(values) });
  return parseAllDocuments(text).map((it) => it.toJS());
}

/** The metrics in these queries that the server does not declare. */
async function undeclaredIn(queries: string[]) {
  const declared = new Set();
  for (const [, name, type] of (await berth.get("/metrics")).matchAll(/^# TYPE (\S+) (\S+)$/gm)) {
    for (const ending of type === "histogram" ? ["_bucket", "_sum", "_count"] : [""])
      declared.add(name + ending);
  }
  const used = queries.map((query) => query.match(/\b(berth|process|nodejs)_\w+/g) ?? [query]);
  return used.flat().filter((name) => !declared.has(name));
}

test("promtool accepts /metrics", async () => {
  expect(await checkMetrics(await berth.get("/metrics"))).toEqual(accepted);
});

test("promtool accepts what each KPI exports of a cloud, in every edition", async () => {
  const ofTheCloud = [...impls.keys()].filter((name) => !/_state_|object_count/.test(name));
  const older = [
    ["vmware_host_capacity_kpi", "2026-02"],
    ["kvm_host_capacity_kpi", "2026-02"],
    ["vm_migration_statistics_kpi", "2025-08"],
  ];
  for (const [impl, edition] of [...ofTheCloud.map((it) => [it]), ...older]) {
    const text = exportOf(impl, edition, "berth_");
    expect(text, impl).toContain("# TYPE");
    expect(await checkMetrics(text), impl).toEqual(accepted);
  }
});

test("promtool accepts the chart's alerts, and each metric in them exists", async () => {
  const { spec } = (await rendered({ alerts: { enabled: true } })).find(
    (it) => it?.kind === "PrometheusRule",
  );
  const file = fileWith("rules.yaml", JSON.stringify(spec));
  expect(await outputOf(promtool, ["check", "rules", "--lint-fatal", file])).toContain("SUCCESS");
  expect(
    await undeclaredIn(spec.groups.flatMap(({ rules }) => rules.map(({ expr }) => expr))),
  ).toEqual([]);
});

test("each metric of the dashboard exists, and the chart ships it under its prefix", async () => {
  const queries = [
    ...panels.flatMap((it) => it.targets),
    ...JSON.parse(dashboard).templating.list.slice(1),
  ];
  expect(await undeclaredIn(queries.map((it) => it.expr ?? it.query))).toEqual([]);
  const objects = await rendered({ prefix: "cortex_", dashboard: { enabled: true } });
  const { data } = objects.find((it) => it?.metadata.labels?.grafana_dashboard === "1");
  expect(data["berth.json"]).toBe(dashboard.replaceAll("berth_", "cortex_"));
});

test("with a Prometheus that scrapes the server, each panel has series, with its legend's labels", async () => {
  const static_configs = [{ targets: [new URL(berth.url).host] }];
  const scrapes = [{ job_name: "berth", scrape_interval: "1s", static_configs }];
  const prometheus = await startPrometheus([], { scrapes });
  const empty = () =>
    Promise.all(
      panels.map(async ({ title, targets: [{ expr, legendFormat = "" }] }) => {
        const query = expr.replaceAll("$job", "berth").replaceAll("$__rate_interval", "1m");
        const answer = await fetch(
          `${prometheus.url}/api/v1/query?${new URLSearchParams({ query })}`,
        );
        const { error, data } = await answer.json();
        expect(error, title).toBeUndefined();
        const labels = [...legendFormat.matchAll(/\{\{(\w+)\}\}/g)].map(([, label]) => label);
        return data.result.some(({ metric }) => labels.every((it) => it in metric)) ? [] : [title];
      }),
    );
  await eventually(async () => expect((await empty()).flat()).toEqual([]) ?? true);
});
