import { afterAll, beforeAll, describe, expect, test } from "vitest";
import {
  berth,
  cleanUp,
  eventually,
  fileWith,
  startBerth,
  temporaryFolder,
} from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aHypervisor, aPipeline } from "../support/resources.ts";

afterAll(cleanUp);

const resources = { cpu: 1, memory: "1Gi" };

const serve = (args, env = {}) =>
  berth(["serve", "--listen", "127.0.0.1:0", "--data", temporaryFolder(), ...args], { env });

test("a flag wins over a variable, and a variable over the file", async () => {
  const config = fileWith(
    "berth.yaml",
    "claimSeconds: 10\nmetricsPrefix: file\nnovaPipeline: spread\n",
  );
  const server = await startBerth({
    args: ["--config", config, "--claim-seconds", "30"],
    env: { BERTH_CLAIM_SECONDS: "20", BERTH_METRICS_PREFIX: "cortex_" },
  });
  await server.apply(aHypervisor("a"));
  await server.nova(aNovaRequest(["a"], { id: "vm" }));
  const { pipeline, time, claim } = await server.explain("vm");
  expect(pipeline).toBe("spread");
  expect(Date.parse(claim.expires) - Date.parse(time)).toBe(30_000);
  expect(await server.get("/metrics")).toContain('cortex_claims{domain="nova"} 1');
});

test("each wrong setting is named where it was given", async () => {
  const config = fileWith("berth.yaml", "# ours\njournalSize: big\nnovaPipline: pack\n");
  const { code, stderr } = await serve(["--config", config, "--claim-seconds", "soon"], {
    BERTH_LOG_LEVEL: "loud",
  });
  expect(code).toBe(2);
  for (const part of [
    "--claim-seconds: ",
    "BERTH_LOG_LEVEL: ",
    "berth.yaml:2: journalSize",
    'did you mean "novaPipeline"?',
  ]) {
    expect(stderr).toContain(part);
  }
});

describe("a running server", () => {
  let server;
  beforeAll(async () => {
    server = await startBerth();
  });

  test("counts hosts, claims, decisions and requests", async () => {
    await server.apply(aHypervisor("a", { cpu: 1 }));
    await server.place({ resources });
    await server.place({ resources });
    expect((await server.get("/metrics")).split("\n")).toEqual(
      expect.arrayContaining([
        'berth_scheduler_ready{domain="nova"} 1',
        'berth_hosts{domain="nova",state="live"} 1',
        'berth_claims{domain="nova"} 1',
        'berth_decisions_total{domain="nova",intent="create",mode="claim",outcome="placed"} 1',
        'berth_decisions_total{domain="nova",intent="create",mode="claim",outcome="refused"} 1',
        expect.stringMatching(/duration_seconds_count\{.*path="\/v1\/placements".*\} 2$/),
      ]),
    );
  });

  test("describes its routes", async () => {
    const { openapi, paths } = await server.get("/openapi.json");
    expect(openapi).toMatch(/^3\./);
    expect(Object.keys(paths)).toEqual(
      expect.arrayContaining([
        "/scheduler/nova/external",
        "/v1/decisions/{id}",
        "/apis/kvm.cloud.sap/v1/hypervisors/{name}/status",
      ]),
    );
    const { requestBody, responses } = paths["/v1/placements"].post;
    expect(requestBody.content["application/json"].schema.required).toEqual(["resources"]);
    expect(responses[200].content["application/json"].schema.properties).toHaveProperty("hosts");
  });

  test("keeps its port from another", async () => {
    const { code, stderr } = await serve(["--listen", new URL(server.url).host]);
    expect({ code, stderr }).toEqual({
      code: 1,
      stderr: expect.stringContaining("cannot listen on"),
    });
  });
});

describe("--plugin", () => {
  const faulty = `import { defineFilter, defineWeigher } from "berth-scheduler";
    const prepare = () => () => { throw new Error("out of order"); };
    export default [defineFilter({ name: "bad_filter", prepare }), defineWeigher({ name: "bad_weigher", prepare })];`;

  test("a filter that throws refuses, a weigher is left out, and a lost step shows", async () => {
    const first = await startBerth({ args: ["--plugin", fileWith("faulty.mjs", faulty)] });
    await first.apply(
      aHypervisor("a"),
      aPipeline("filtered", { filters: [{ name: "bad_filter" }] }),
      aPipeline("weighed", { weighers: [{ name: "bad_weigher" }] }),
    );
    expect((await first.place({ id: "f", resources, pipeline: "filtered" })).hosts).toEqual([]);
    expect((await first.place({ id: "w", resources, pipeline: "weighed" })).hosts).toEqual(["a"]);
    expect((await first.cli(["explain", "f"])).stdout).toMatch(
      /^Refused f: bad_filter failed: .*out of order/,
    );
    expect((await first.cli(["explain", "w"])).stdout).toMatch(
      /bad_weigher was left out: .*out of order/,
    );
    await first.stop();

    const second = await startBerth({ data: first.data });
    const statuses = async (name) => {
      const { status } = await second.get(`/apis/cortex.cloud/v1alpha1/pipelines/${name}`);
      return status?.conditions.map((it) => `${it.type}=${it.status}`).join();
    };
    await eventually(
      async () =>
        (await statuses("filtered")) === "Ready=False,AllStepsReady=False,AllStepsIndexed=False",
    );
    await eventually(
      async () =>
        (await statuses("weighed")) === "Ready=True,AllStepsReady=False,AllStepsIndexed=False",
    );
    const refused = await second.call("POST", "/v1/placements", {
      resources,
      pipeline: "filtered",
    });
    expect(refused.body.message).toContain("bad_filter");
    expect((await second.place({ resources, pipeline: "weighed" })).hosts).toEqual(["a"]);
  });

  test.concurrent.each([
    ["exports no step", "export const x = 1;", "exports nothing"],
    ["takes a name that exists", faulty.replace("bad_weigher", "best_fit"), '"best_fit" already'],
    ["does not parse", "export const", "cannot load the plugin"],
  ])("one that %s stops the start", async (_, source, message) => {
    const { code, stderr } = await serve(["--plugin", fileWith("plugin.mjs", source)]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(message) });
  });
});
