import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, fileWith, startBerth } from "../support/berth.ts";
import { aMetric, byLabel, whenReason } from "../support/knowledge.ts";
import { aNovaRequest } from "../support/nova.ts";
import { rowsOf } from "../support/openstack-services.ts";
import { aPipeline } from "../support/resources.ts";
import { startPrometheus } from "./support/prometheus.ts";

const busyShares = { "node-1": 0.95, "node-2": 0.1, "node-3": 0.2 };
const hosts = Object.keys(busyShares);
const days = 86_400;

let prometheus;
let berth;
beforeAll(async () => {
  const history = Object.entries(busyShares).flatMap(([host, busy]) => [
    {
      metric: "node_cpu_seconds_total",
      labels: { instance: `${host}:9100`, mode: "idle" },
      value: (age) => (3600 - age) * (1 - busy),
    },
    { metric: "busy", labels: { host }, value: 100 * busy },
  ]);
  const long = { metric: "long", value: 3, seconds: 9 * days, everySeconds: 240 };
  prometheus = await startPrometheus([...history, long], { args: ["--query.max-samples=15000"] });
  berth = await startBerth();
  await berth.apply(prometheus.secret());
}, 600_000);
afterAll(cleanUp);

const synced = (name) => whenReason(berth, `datasources/${name}`, "PrometheusDatasourceSynced");

test("the example steers away from the hot host, as its comments say", async () => {
  const example = readFileSync("examples/load/host-load.yaml", "utf8");
  const file = fileWith("load.yaml", example.replace("http://127.0.0.1:9090", prometheus.url));
  const applied = await berth.cli(["apply", "-f", "examples/fleet.yaml", "-f", file]);
  expect(applied).toMatchObject({ code: 0, stderr: "" });
  await whenReason(berth, "pipelines/cool-first", "AllStepsReady");
  expect((await berth.cli(["features", "host-load"])).stdout).toMatch(/^node-1 +9[45][.\d]* /m);
  const { stdout } = await berth.cli("place --cpu 2 --memory 4Gi --pipeline cool-first".split(" "));
  expect(stdout).toMatch(/Measured\n.*node-1 +host_metric +mean of cpu-busy-pct +95 +\d+s/s);
});

test.each([
  { name: "points", query: "long", series: 1 },
  { name: "samples", query: 'long or label_replace(long, "copy", "yes", "", "")', series: 2 },
])("eight days of minutes arrive whole, past the server's limit on $name", async (row) => {
  await berth.apply(aMetric(row.name, { query: row.query, timeRange: "192h" }));
  await synced(row.name);
  const whole = expect.objectContaining({ samples: 8 * 1440 + 1, mean: 3 });
  expect(await rowsOf(berth, row.name)).toEqual(Array(row.series).fill(whole));
});

test.each([
  ["busy{", "PrometheusDatasourceSyncFailed", /answered 400: .*parse error/],
  ["busy[5m]", "PrometheusDatasourceSyncFailed", /invalid expression type/],
  ["no_such_metric", "PrometheusDatasourceSynced", /the query matches nothing/],
  ["busy / 0", "PrometheusDatasourceSynced", /0 series.*dropped 63 samples of NaN or Inf/],
])("the status says what came of %s", async (query, reason, message) => {
  await berth.apply(aMetric("odd", { query }));
  expect((await whenReason(berth, "datasources/odd", reason)).message).toMatch(message);
});

test("a hot host sinks until Prometheus has been down for too long, and again once it is back", async () => {
  const weigher = {
    name: "host_metric",
    multiplier: 2,
    params: { knowledge: "heat", upperBound: 100 },
  };
  await berth.apply(
    aMetric("busy", { interval: "1s", resolution: "1s", maxAge: "8s" }),
    byLabel("heat", "busy"),
    aPipeline("cool", { weighers: [weigher] }),
  );
  async function ask(id) {
    const offer = { "node-1": 0.3, "node-2": 0.2, "node-3": 0.1 };
    const answer = await berth.nova(
      aNovaRequest(offer, { id, pipeline: "cool", vcpus: 1, memoryMb: 64 }),
    );
    return { answer, told: (await berth.cli(["explain", id])).stdout };
  }
  await whenReason(berth, "pipelines/cool", "AllStepsReady");
  const hot = await ask("while-up");
  expect(hot.answer).toEqual(["node-2", "node-3", "node-1"]);
  expect(hot.told).toContain("Decided by host_metric: without it, node-1 would have won.");
  expect(hot.told).toMatch(/node-1 +host_metric +mean of busy +95 +\ds/);

  await prometheus.stop();
  const down = await whenReason(berth, "datasources/busy", "PrometheusDatasourceSyncFailed");
  expect(down).toMatchObject({
    status: "False",
    message: expect.stringMatching(/; keeping 3 series/),
  });
  expect((await whenReason(berth, "knowledges/heat", "KnowledgeStale")).status).toBe("False");
  const stale =
    /host_metric \w+ left out: the Knowledge heat is stale: .* busy .* more than 8s ago/;
  expect((await whenReason(berth, "pipelines/cool", "SomeStepsNotReady")).message).toMatch(stale);
  expect(await ask("while-down")).toEqual({ answer: hosts, told: expect.stringMatching(stale) });
  expect(await berth.get("/metrics")).toMatch(/^berth_knowledge_stale{.*name="heat"} 1$/m);
  expect((await berth.get("/apis/cortex.cloud/v1alpha1/datasources/busy")).status.lastSynced).toBe(
    down.lastSynced,
  );

  await prometheus.start();
  await whenReason(berth, "pipelines/cool", "AllStepsReady");
  expect((await ask("after")).answer).toEqual(hot.answer);
}, 180_000);
