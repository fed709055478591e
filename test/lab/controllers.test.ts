import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { pipelineKind } from "../../src/core/resources/pipeline.ts";
import { cleanUp, eventually } from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aDecision, aHypervisor, aPipeline } from "../support/resources.ts";
import { startSite } from "./support/site.ts";

let site;
beforeAll(async () => {
  site = await startSite();
}, 900_000);
afterEach(() => site.reset("Hypervisor", "Pipeline", "Decision", "History"));
afterAll(cleanUp);

const statusOf = (kind, name) => eventually(async () => (await site.get(kind, name))?.status);
const reasonsOf = async (name) =>
  (await statusOf("Pipeline", name)).conditions.map((it) => `${it.status} ${it.reason}`);
const writesOf = (release, resource) =>
  release.calls().filter((it) => it.resource === resource && it.verb !== "get");

async function eventsAbout(name) {
  const { items } = await site.client.json({ path: "/apis/events.k8s.io/v1/events" });
  return items.filter(({ regarding }) => regarding.name === name);
}

test("a Pipeline's conditions follow its spec, and are written only on change", async () => {
  const release = await site.install();
  const pod = await release.startPod();
  await site.create(
    aPipeline("cinder", { schedulingDomain: "cinder" }),
    aPipeline("detector", {
      type: "detector",
      detectors: [
        { name: "avoid_high_steal_pct", params: { maxStealPctOverObservedTimeSpan: 20 } },
      ],
    }),
    aPipeline("no-filter", { filters: [{ name: "nope" }] }),
    aPipeline("no-weigher", { weighers: [{ name: "nope" }] }),
  );
  const unknown = "False PipelineContainsUnknownSteps";
  const failed = "False PipelineInitFailed";
  expect(await reasonsOf("no-filter")).toEqual([failed, failed, unknown]);
  const degraded = ["True PipelineReady", "False SomeStepsNotReady", unknown];
  expect(await reasonsOf("no-weigher")).toEqual(degraded);
  await expect(pod.nova(aNovaRequest(["a"], { pipeline: "no-filter" }))).rejects.toThrow("503");

  await site.store.patch({ kind: pipelineKind, name: "no-filter" }, { spec: { filters: [] } });
  const wait = ["wait", "pipeline/no-filter", "--for=condition=Ready", "--timeout=30s"];
  expect((await site.kubectl(wait)).code).toBe(0);
  expect((await site.kubectl(["get", "pipelines"])).stdout).toMatch(/no-weigher .*True +False/);
  expect((await reasonsOf("cinder"))[0]).toBe("True PipelineReady");
  expect((await reasonsOf("detector"))[1]).toBe("False SomeStepsNotReady");
  await pod.stop();
  expect(writesOf(release, "pipelines/status")).toHaveLength(5);
});

test("a Decision is run once, and claims its room", async () => {
  const release = await site.install();
  await site.create(aHypervisor("a", { cpu: 4 }), aDecision("first", ["a"]));
  const pod = await release.startPod();
  expect((await statusOf("Decision", "first")).result.targetHost).toBe("a");
  expect((await site.kubectl(["get", "decisions"])).stdout).toMatch(/first .* a +True/);

  await pod.stop();
  const next = await release.startPod();
  await site.create(aDecision("second", ["a"]));
  expect((await statusOf("Decision", "second")).result.orderedHosts).toEqual([]);
  expect((await next.get("/v1/decisions")).items).toHaveLength(2);
});

test("each workload gets a History with an Event, and a burst takes few writes", async () => {
  const release = await site.install({ history: { mode: "all" } });
  await site.create(aHypervisor("a"));
  const pod = await release.startPod();
  await Promise.all(Array.from({ length: 100 }, () => pod.nova(aNovaRequest(["a"], { id: "vm" }))));
  await pod.nova(aNovaRequest(["a"], { id: "vm", vcpus: 64 }));

  await eventually(async () => (await statusOf("History", "nova-vm")).current.successful === false);
  const { history, conditions } = await statusOf("History", "nova-vm");
  expect(history.map((it) => it.orderedHosts)).toEqual(Array(10).fill(["a"]));
  expect(conditions).toMatchObject([{ status: "False", reason: "NoHostFound" }]);
  await eventually(async () => (await eventsAbout("nova-vm")).some((it) => it.type === "Warning"));
  expect((await eventsAbout("nova-vm")).map((it) => it.reason)).toContain("SchedulingSucceeded");
  expect(writesOf(release, "histories/status").length).toBeLessThan(50);
});

test("the History of a workload that is gone is deleted, unless someone else wrote it", async () => {
  const release = await site.install({ history: { mode: "all", keepSeconds: 1 } });
  const foreign = {
    ...{ apiVersion: "cortex.cloud/v1alpha1", kind: "History", metadata: { name: "nova-foreign" } },
    spec: { schedulingDomain: "nova", resourceID: "foreign" },
  };
  await site.create(aHypervisor("a"), foreign);
  const pod = await release.startPod();
  for (const id of ["claimed", "gone"]) await pod.nova(aNovaRequest(["a"], { id }));
  await statusOf("History", "nova-gone");
  await pod.call("DELETE", "/v1/placements/gone");
  await eventually(async () => !(await site.get("History", "nova-gone")));
  const names = (await site.list("History")).map(({ metadata }) => metadata.name);
  expect(names).toEqual(["nova-claimed", "nova-foreign"]);
});

test("overcommit mappings reach the Hypervisors", async () => {
  const config = { overcommitMappings: [{ hasTrait: "CUSTOM_DENSE", overcommit: { cpu: 4 } }] };
  const release = await site.install({ config, controllers: { overcommit: true } });
  await site.create(aHypervisor("a", { status: { traits: ["CUSTOM_DENSE"] } }));
  await release.startPod();
  await eventually(async () => (await site.get("Hypervisor", "a")).spec.overcommit?.cpu === 4);
});

test("controllers that are switched off touch nothing", async () => {
  const release = await site.install({ controllers: { pipelineStatus: false, decisions: false } });
  await site.create(aHypervisor("a"), aPipeline("p", { createHistory: true }));
  await site.create(aDecision("d", ["a"]));
  const pod = await release.startPod();
  expect(await pod.nova(aNovaRequest(["a"], { pipeline: "p" }))).toEqual(["a"]);
  await pod.stop();
  const touched = release.calls().map(({ resource }) => resource);
  expect(touched).toContain("pipelines");
  expect(touched.filter((it) => /status|decisions|histories|events/.test(it))).toEqual([]);
});
