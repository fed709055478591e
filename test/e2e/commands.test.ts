import { afterAll, beforeAll, expect, test } from "vitest";
import { berth, cleanUp, startBerth } from "../support/berth.ts";
import { aHypervisor, aPipeline } from "../support/resources.ts";

let server;
beforeAll(async () => {
  server = await startBerth();
  await server.apply(aHypervisor("a"), aHypervisor("b", { zone: "az-b" }));
});
afterAll(cleanUp);

async function json(line, options = {}) {
  const { code, stdout } = await server.cli([...line.split(" "), "-o", "json"], options);
  return { code, ...JSON.parse(stdout) };
}

test("place is a dry run unless it claims, and release undoes the claim", async () => {
  const whole = "place --cpu 32 --memory 1Gi --zone az-a";
  expect(await json(whole)).toMatchObject({ code: 0, id: expect.any(String), hosts: ["a"] });
  expect(await json(`${whole} --id vm --claim`)).toMatchObject({ code: 0, id: "vm", hosts: ["a"] });
  expect(await json(whole)).toMatchObject({ code: 1, hosts: [] });
  expect(await json("release vm")).toEqual({ code: 0, id: "vm", host: "a" });
  expect(await json("explain vm")).toMatchObject({ code: 0, host: "a", claimIsOpen: false });
  expect(
    (await server.place({ resources: { cpu: 32, memory: "1Gi" }, dryRun: true })).hosts,
  ).toHaveLength(2);
});

test("every flag of place reaches the workload", async () => {
  const { decision } = await json(
    "place --cpu 4 --memory 8Gi --resource gpu=1 --project p --group g --max-per-host 2 --cells 2 " +
      "--page-size 2Mi --dedicated --trait A --forbid-trait B --flavor f --extra-spec k=v=w --pipeline spread",
  );
  const cell = { dedicatedCpus: 2, sharedCpus: 0, memoryBytes: 2 ** 32, pageSize: 2 ** 21 };
  expect(decision.pipeline).toBe("spread");
  expect(decision.workload).toMatchObject({
    resources: { cpu: 4, memory: 2 ** 33, gpu: 1 },
    project: "p",
    group: { id: "g", policy: "anti-affinity", maxPerHost: 2 },
    cells: [cell, cell],
    requiredTraits: ["A"],
    forbiddenTraits: ["B"],
    flavor: "f",
    extraSpecs: { k: "v=w" },
  });
});

test("apply, get and delete", async () => {
  const item = { kind: "Pipeline", name: "p" };
  expect(await json("apply -f -", { input: JSON.stringify(aPipeline("p")) })).toMatchObject({
    code: 0,
    items: [{ ...item, action: "created" }],
  });
  expect(await json("get pipeline/p")).toMatchObject({ code: 0, ...aPipeline("p") });
  expect(await json("delete pipeline p")).toEqual({ code: 0, items: [{ ...item, waitsFor: [] }] });
  expect(await json("get pipelines")).toMatchObject({ code: 0, items: [] });
  const { stdout } = await server.cli(["get", "hv"]);
  expect(stdout).toMatch(/^NAME +ZONE .*\na +az-a .*\nb +az-b .*\n$/);
});

test("status tries each route, and shows drift", async () => {
  await server.apply(aHypervisor("over", { status: { allocation: { cpu: 33 } } }));
  expect(await json("status")).toMatchObject({
    code: 0,
    ready: true,
    mode: "embedded",
    domains: [
      { name: "nova", dryRun: { ok: true }, drift: { overfullHosts: 1, examples: ["over"] } },
      { name: "cinder", dryRun: { ok: true } },
      { name: "manila", dryRun: { ok: true } },
    ],
  });
  await server.call("DELETE", "/apis/kvm.cloud.sap/v1/hypervisors/over");
});

test.concurrent.each([
  ["place --cpu 4", 2, "give --cpu and --memory"],
  ["place --cpu 4 --memory 1Gi --cells two", 2, "whole number"],
  ["place --cpu 4 --memory 1Gi --policy affinity", 2, "--group"],
  ["place --cpu 4 -f examples/requests/nova.json", 2, "-f describes the whole VM"],
  ["place --cpu 4 --memory 16GB", 1, "--memory: must be a quantity"],
  [
    "place --cpu 4 --memory 1Gi --pipeline pak",
    1,
    '--pipeline: unknown pipeline "pak"; did you mean "pack"?',
  ],
  ["place -f examples/pipeline.yaml", 1, "holds resources, not a request"],
  ["apply -f missing.yaml", 1, "cannot read missing.yaml: no such file"],
  ["get hypervisers", 2, 'did you mean "hypervisors"?'],
  ["get hv -l a=b=c", 2, "--selector: cannot read"],
  ["get hv -o xml", 2, "table, json, yaml"],
  ["get hv missing", 1, '"missing" not found'],
  ["delete hv", 2, "name the Hypervisor"],
  ["delete hv -l ,", 2, "selector"],
  ["delete hv -l no=such", 1, "no hypervisors with these labels"],
  ["delete hv missing", 1, '"missing" not found'],
  ["release nobody", 1, "has no open claim"],
  ["explain nobody", 1, "the journal has no decision"],
  ["plaec", 2, "Did you mean place?"],
])("berth %s exits with %i", async (line, code, message) => {
  const result = await server.cli(line.split(" "));
  expect(result).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test("each fault of a request file is told with its line", async () => {
  const input = "resources:\n  cpu: 4\n  memory: 16 GB\nzone: 1\n";
  const { code, stderr } = await server.cli(["place", "-f", "-"], { input });
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /^error: standard input:3: resources.memory: .*\nerror: standard input:4: zone: /,
  );
});

test("a server that is not ready, or gone, gives 3", async () => {
  const other = await startBerth();
  const conditions = [{ type: "LibVirtConnection", status: "False" }];
  await other.apply(aHypervisor("a", { status: { conditions } }));
  expect((await other.call("GET", "/readyz")).status).toBe(503);
  expect((await other.call("GET", "/healthz")).status).toBe(200);
  expect(await other.cli(["status"])).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("stale"),
  });
  expect((await other.cli(["place", "--cpu", "1", "--memory", "1Gi"])).code).toBe(3);
  await other.stop();
  const gone = await berth(["get", "hv"], { env: { BERTH_SERVER: other.url } });
  expect(gone).toMatchObject({
    code: 3,
    stderr: expect.stringContaining(`cannot reach ${other.url}`),
  });
});
