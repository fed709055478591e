import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cleanUp, eventually, onCleanUp, startBerth } from "../support/berth.ts";
import { startDouble } from "../support/inventory.ts";
import {
  aKnowledge,
  aMetric,
  aPrometheusSecret,
  byLabel,
  featuresOf,
  whenReason,
} from "../support/knowledge.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aDatasource, aKeystoneSecret, rowsOf } from "../support/openstack-services.ts";
import { flat, startPrometheusDouble } from "../support/prometheus-double.ts";
import { aHypervisor, aPipeline } from "../support/resources.ts";

const metrics = {
  load: [flat({ host: "a" }, 90), flat({ host: "b" }, 10)],
  other: [flat({ host: "c" }, 1)],
  many: Array.from({ length: 6000 }, (_, at) => flat({ host: `host-${1000 + at}` }, at)),
};

let prometheus;
let berth;
beforeAll(async () => {
  prometheus = await startPrometheusDouble((query) => metrics[query] ?? []);
  onCleanUp(() => prometheus.stop());
  berth = await startBerth();
  await berth.apply(aPrometheusSecret(prometheus.url), aHypervisor("a"), aHypervisor("b"));
});
afterEach(() => {
  prometheus.intercept = () => undefined;
});
afterAll(cleanUp);

const knowledge = (name, reason = "KnowledgeExtracted") =>
  whenReason(berth, `knowledges/${name}`, reason);
const goingBy = (name) =>
  aPipeline(name, {
    weighers: [{ name: "host_metric", params: { knowledge: name, upperBound: 7000 } }],
  });
const orderBy = (pipeline, hosts = ["a", "b"]) => berth.nova(aNovaRequest(hosts, { pipeline }));

test("what waits says for what, and an edit of the query or the label takes effect at once", async () => {
  await berth.apply(goingBy("heat"), byLabel("heat", "load"));
  expect((await knowledge("heat", "WaitingForData")).message).toMatch(/nothing has come from load/);
  await eventually(async () => {
    const { message } = await whenReason(berth, "pipelines/heat", "SomeStepsNotReady");
    return /^host_metric is left out: .*nothing has come from load/.test(message);
  });
  await berth.apply(aMetric("load"));
  await whenReason(berth, "pipelines/heat", "AllStepsReady");
  expect(await orderBy("heat")).toEqual(["b", "a"]);
  expect((await knowledge("heat")).raw.features[0]).toEqual({
    key: "a",
    mean: 90,
    max: 90,
    last: 90,
  });

  await berth.apply(aMetric("load", { query: "other" }));
  await eventually(async () =>
    expect(await featuresOf(berth, "heat")).toMatchObject([{ key: "c" }]),
  );
  await berth.apply(byLabel("heat", "load", "node"));
  const { message, raw } = await knowledge("heat", "WaitingForData");
  expect([message, raw]).toEqual([
    expect.stringMatching(/label node; the first has host/),
    undefined,
  ]);
});

test("steps read all of a Knowledge that its status has no room for", async () => {
  await berth.apply(aMetric("many", { timeRange: "1m" }), byLabel("many", "many"), goingBy("many"));
  const { raw, rawLength, message } = await knowledge("many");
  expect(rawLength).toBe(6000);
  expect(message).toContain(`status.raw holds only the first ${raw.features.length}`);
  await whenReason(berth, "pipelines/many", "AllStepsReady");
  expect(await orderBy("many", ["host-6999", "host-6998"])).toEqual(["host-6998", "host-6999"]);
  const { stdout } = await berth.cli(["features", "many", "--offset", "5999"]);
  expect(stdout).toMatch(/host-6999 +5999.*1 of 6000 features/s);
});

test("equal features are no change of content, and the metrics count each extraction", async () => {
  await berth.apply(
    aMetric("steady", { query: "load", interval: "1s" }),
    byLabel("steady", "steady"),
  );
  const first = await knowledge("steady");
  const later = await eventually(async () => {
    const status = await knowledge("steady");
    return status.lastExtracted > first.lastExtracted && status;
  });
  expect(later.lastContentChange).toBe(first.lastContentChange);
  const text = await berth.get("/metrics");
  const series = '{step="metric_by_label",name="steady"}';
  expect(text).toContain(`berth_feature_pipeline_step_features${series} 2`);
  expect(text).toMatch(new RegExp(`run_duration_seconds_count${series} ([2-9]|\\d\\d)`));
  expect(text).toContain('berth_sync_objects{datasource="prometheus_steady",name="steady"} 2');
});

test("samples expire by the clock while the server is down", async () => {
  const brief = { query: "load", timeRange: "2s", resolution: "1s", interval: "1s" };
  await berth.apply(aMetric("brief", brief));
  await whenReason(berth, "datasources/brief", "PrometheusDatasourceSynced");
  prometheus.intercept = (response) => response.writeHead(503).end();
  await eventually(async () => expect(await rowsOf(berth, "brief")).toEqual([]));
});

test("a Knowledge follows those that it reads, whether or not it lists them", async () => {
  const double = await startDouble();
  double.state.addHost("node1");
  const zone = double.state.addAggregate("zone", ["node1"], { availability_zone: "east" });
  await berth.apply(
    aKnowledge("details", "sap_host_details_extractor", { recency: "1h" }),
    aKnowledge("zones", "host_az_extractor", { recency: "1h" }),
  );
  expect((await knowledge("zones", "WaitingForData")).message).toMatch(/of nova hypervisors$/);
  await berth.apply(
    aKeystoneSecret(double.cloud.authUrl),
    aDatasource("hypervisors", "nova", "hypervisors"),
    aDatasource("traits", "placement", "resourceProviderTraits"),
  );
  for (const name of ["east", "west"]) {
    zone.availability_zone = name;
    await berth.apply(
      aDatasource("aggregates", "nova", "aggregates", {
        syncInterval: name === "east" ? "1h" : "2h",
      }),
    );
    await eventually(async () => {
      const [details] = await featuresOf(berth, "details");
      return details.AvailabilityZone === name;
    });
  }
});

test("sends a Secret's token or password, and shows neither", async () => {
  const logins = [
    [{ token: "hunter2\n" }, "Bearer hunter2"],
    [{ username: "u", password: "hunter2" }, `Basic ${btoa("u:hunter2")}`],
  ];
  for (const [at, [keys, header]] of logins.entries()) {
    const name = `login-${at}`;
    await berth.apply(
      aPrometheusSecret(prometheus.url, { name, ...keys }),
      aMetric(name, { secretRef: { name } }),
    );
    await whenReason(berth, `datasources/${name}`, "PrometheusDatasourceSynced");
    expect(prometheus.calls.map((it) => it.headers.authorization)).toContain(header);
  }
  const inUrl = aPrometheusSecret(prometheus.url.replace("//", "//u:hunter2@"), { name: "in-url" });
  await berth.apply(inUrl, aMetric("in-url", { secretRef: { name: "in-url" } }));
  const { message } = await whenReason(berth, "datasources/in-url", "MissingPrometheusURL");
  expect(message).toContain("must be an address such as");
  expect(message + berth.lines.join()).not.toContain("hunter2");
});

test.each([
  [aMetric("odd", { timeRange: "28d" }), "InvalidDatasourceSpec", "timeRange: must be a duration"],
  [
    aMetric("odd", { timeRange: "100h", resolution: "1s" }),
    "InvalidDatasourceSpec",
    "100000 points",
  ],
  [aMetric("odd", { maxAge: "0s" }), "InvalidDatasourceSpec", "berth.maxAge"],
  [aKnowledge("odd", "host_az"), "UnsupportedExtractor", 'mean "host_az_extractor"'],
  [aKnowledge("odd", "flavor_groups", { recency: "5" }), "InvalidKnowledgeSpec", "such as 60s"],
])("says what is wrong with a spec: %#", async (object, reason, words) => {
  await berth.apply(object);
  const { message } = await whenReason(berth, `${object.kind.toLowerCase()}s/odd`, reason);
  expect(message).toContain(words);
});

test("features that another wrote into a status count for as long as they are fresh", async () => {
  const features = [{ key: "a", mean: 9, max: 9, last: 9 }];
  const written = (lastExtracted) => ({
    ...byLabel("given", "none"),
    status: { raw: { features }, lastExtracted },
  });
  await berth.apply(written(undefined), goingBy("given"));
  await knowledge("given", "KnowledgeKept");
  await whenReason(berth, "pipelines/given", "AllStepsReady");
  expect(await orderBy("given")).toEqual(["b", "a"]);
  await berth.apply(written("2020-01-01T00:00:00Z"));
  await knowledge("given", "KnowledgeStale");
  expect(await orderBy("given")).toEqual(["a", "b"]);
});

test("after a restart, steps go by the status until the first sync is in", async () => {
  await berth.apply(aMetric("kept", { query: "load" }), byLabel("kept", "kept"), goingBy("kept"));
  await knowledge("kept");
  await berth.stop();
  prometheus.intercept = () => "no answer";
  berth = await startBerth({ data: berth.data });
  await knowledge("kept", "KnowledgeKept");
  expect(await orderBy("kept")).toEqual(["b", "a"]);
  expect((await knowledge("many", "WaitingForData")).status).toBe("False");
});
