import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, startBerth } from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aHypervisor } from "../support/resources.ts";

const resources = { cpu: 4, memory: "16Gi" };

let server;
beforeAll(async () => {
  server = await startBerth();
  const cell = (cellID, memory) => ({
    cellID,
    capacity: { cpu: 16, memory: "64Gi" },
    allocation: { memory },
  });
  const used = {
    allocation: { cpu: 16, memory: "96Gi" },
    cells: [cell(0, "56Gi"), cell(1, "40Gi")],
  };
  await server.apply(
    aHypervisor("busy", { status: used }),
    aHypervisor("tiny", { memory: "24Gi" }),
    ...Array.from({ length: 12 }, (_, at) => aHypervisor(`far-${at + 10}`, { zone: "az-b" })),
  );
});
afterAll(cleanUp);

const told = async (...args) => (await server.cli(["explain", ...args])).stdout;

test("a success has shares that add up, the gap, and the step that decided", async () => {
  await server.place({ id: "fits", resources, pipeline: "spread", dryRun: true, limit: 1 });
  await server.place({ id: "pair", resources, zone: "az-a", dryRun: true });
  const { best, gap } = (await server.explain("pair")).explanation;
  for (const { score, shares } of best) {
    expect(shares.reduce((sum, it) => sum + it.share, 0)).toBeCloseTo(score);
  }
  expect(gap).toBeCloseTo(best[0].score - best[1].score);
  const text = await told("pair");
  expect(text).toMatch(/^Would place pair on busy\n/);
  expect(text).toContain(`busy leads tiny by ${gap.toFixed(4)}.`);
  expect(text).toMatch(/12 +never +filter_correct_az +is in zone az-b, not az-a/);
  const [lost] = (await server.explain("fits")).explanation.decidedBy;
  expect(lost).toEqual({ step: "most_free", otherwise: "busy" });
  expect(await told("pair", "--host", "tiny")).toMatch(
    /tiny was accepted\n.*\n +1 +busy .*\n +2 +tiny /,
  );
});

test("a refusal counts hosts by reason, and tells never from not now", async () => {
  await server.place({ id: "wide", resources: { cpu: 4, memory: "32Gi" }, cells: 1, zone: "az-a" });
  const text = await told("wide");
  expect(text).toMatch(/^Refused wide: not now; 1 of 14 hosts could take it later/);
  expect(text).toMatch(/Nearest misses\n.*\n +busy +not now +memory is short by 8Gi on cell 1/);
  expect(text).toMatch(/tiny +never/);
  const { hostVerdict } = await server.get("/v1/decisions/wide?host=far-21");
  expect(hostVerdict).toMatchObject({
    basis: "journal",
    findings: [{ step: "filter_correct_az" }],
  });

  await server.place({ id: "vast", resources: { cpu: 4, memory: "1Ti" } });
  expect(await told("vast")).toMatch(/^Refused vast: never/);
});

test("a host that the journal did not keep is judged today, and that is said", async () => {
  await server.place({ id: "many", resources, zone: "az-b", dryRun: true });
  expect(await told("many", "--host", "far-21")).toMatch(
    /accepted today\n.*judged on today's fleet/,
  );
  expect((await server.call("GET", "/v1/decisions/many?host=nowhere")).status).toBe(404);
});

test("cells that a host does not report are listed as not checked", async () => {
  await server.place({ id: "blind", resources, cells: 2, zone: "az-b", dryRun: true });
  expect(await told("blind")).toMatch(/Not checked\n +12 hosts: .*cells/);
});

test("earlier decisions are shown, with a loop", async () => {
  for (const host of ["far-10", "far-11", "far-10"]) {
    await server.nova(
      aNovaRequest([host], { id: "restless", hints: { _nova_check_type: ["live_migrate"] } }),
    );
  }
  expect((await server.explain("restless")).earlier).toMatchObject([
    { host: "far-10" },
    { host: "far-11" },
  ]);
  expect(await told("restless")).toContain("Loop: far-10 → far-11 → far-10");
});

test("a decision is found by its own id and its request's, with the rest of its batch", async () => {
  const member = (id) =>
    aNovaRequest(["far-12"], { id, requestId: "req-1", spec: { num_instances: 2 } });
  const { headers } = await server.call("POST", "/scheduler/nova/external", member("first"));
  await server.nova(member("second"));
  expect((await server.explain(headers.get("berth-decision-id"))).workloadId).toBe("first");
  expect(await server.explain("req-1")).toMatchObject({
    workloadId: "second",
    batch: [{ workloadId: "first" }],
  });
});

test("the journal is searched newest first, in pages, and streamed", async () => {
  const response = await fetch(`${server.url}/v1/decisions?watch=true&workloadId=often`);
  const ids = [];
  for (const id of ["other", "often", "often", "often"]) {
    ids.unshift((await server.place({ id, resources, dryRun: true })).decisionId);
  }
  const found = async (query) =>
    (await server.get(`/v1/decisions?workloadId=often&${query}`)).items.map((it) => it.id);
  expect(await found("limit=2")).toEqual(ids.slice(0, 2));
  expect(await found(`before=${ids[1]}`)).toEqual([ids[2]]);
  expect(await found("outcome=refused")).toEqual([]);
  const input = Readable.fromWeb(response.body);
  const { value } = await createInterface({ input })[Symbol.asyncIterator]().next();
  input.destroy();
  expect(JSON.parse(value)).toMatchObject({ id: ids[2], outcome: "placed" });
});

test("control characters in an id never reach the terminal", async () => {
  const { decisionId } = await server.place({ id: "\x1b[2Jvm", resources, dryRun: true });
  expect(await told(decisionId)).toContain("Would place \\x1b[2Jvm on");
});
