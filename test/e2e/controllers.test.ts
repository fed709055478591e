import { afterEach, expect, test } from "vitest";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aDecision, aHypervisor, aPipeline } from "../support/resources.ts";

afterEach(cleanUp);

const group = "/apis/cortex.cloud/v1alpha1";
const statusAt = (server, path) =>
  eventually(async () => (await server.get(`${group}/${path}`)).status);
const historiesOf = async (server) =>
  (await server.get(`${group}/histories`)).items.map(({ spec }) => spec.resourceID);

test("a Decision gets its result, scores and explanation", async () => {
  const server = await startBerth();
  await server.apply(aHypervisor("small", { cpu: 8 }), aHypervisor("big"));
  await server.apply(aPipeline("roomy", { weighers: [{ name: "most_free" }] }));
  await server.apply(aDecision("vm", ["small", "big"], { pipelineRef: { name: "roomy" } }));
  expect(await statusAt(server, "decisions/vm")).toMatchObject({
    result: {
      targetHost: "big",
      orderedHosts: ["big", "small"],
      rawInWeights: { big: 0, small: 0 },
      stepResults: [{ stepName: "most_free" }],
    },
    explanation: expect.stringContaining("big"),
    precedence: 0,
    conditions: [{ type: "Ready", status: "True" }],
  });
  expect((await server.explain("vm")).claimIsOpen).toBe(true);
});

test("a Decision that cannot run says why, and runs once it is mended", async () => {
  const server = await startBerth();
  await server.apply(aHypervisor("a"), aDecision("vm", ["a"], { pipelineRef: { name: "nope" } }));
  const { conditions } = await statusAt(server, "decisions/vm");
  expect(conditions).toMatchObject([{ status: "False", message: expect.stringContaining("nope") }]);
  await server.apply(aDecision("vm", ["a"]));
  await eventually(async () => (await statusAt(server, "decisions/vm")).result?.targetHost === "a");
});

test.each([
  { args: [], want: ["asks"] },
  { args: ["--history"], want: ["asks", "silent"] },
])("with $args, Histories are written for $want", async ({ args, want }) => {
  const server = await startBerth({ args });
  await server.apply(aHypervisor("a"), aPipeline("silent", { createDecisions: true }));
  await server.apply(aPipeline("declines", { createHistory: false }));
  await server.apply(aPipeline("asks", { createHistory: true }));
  await server.nova(aNovaRequest(["a"], { pipeline: "asks" }), "?dryRun=true");
  await server.nova(aNovaRequest(["a"], { pipeline: "asks", options: { skip_history: true } }));
  for (const id of ["declines", "silent", "asks"]) {
    await server.nova(aNovaRequest(["a"], { id, pipeline: id }));
  }
  await statusAt(server, "histories/nova-asks");
  expect(await historiesOf(server)).toEqual(want);
  expect((await server.get(`${group}/decisions`)).items).toEqual([]);
});

test("a workload whose id is no valid name gets a History too", async () => {
  const server = await startBerth({ args: ["--history"] });
  await server.place({ id: "Web/1", resources: { cpu: 1, memory: "1Gi" } });
  await eventually(async () => (await historiesOf(server)).includes("Web/1"));
});

test("--disable stops one controller, and leaves the others", async () => {
  const server = await startBerth({ args: ["--disable", "pipeline-status"] });
  await server.apply(aPipeline("p"), aDecision("vm", []));
  await statusAt(server, "decisions/vm");
  expect((await server.get(`${group}/pipelines/p`)).status).toBeUndefined();
});
