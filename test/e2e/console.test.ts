import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, clientOf, eventually, fileWith, startBerth } from "../support/berth.ts";
import { aHypervisor, aPipeline, aReservation } from "../support/resources.ts";

const GiB = 2 ** 30;

let stranger;
let operator;
afterAll(cleanUp);
beforeAll(async () => {
  stranger = await startBerth({
    args: ["--token-file", fileWith("tokens", "op-7f3a9c41d2e8b605\n")],
  });
  operator = clientOf(stranger.url, { authorization: "Bearer op-7f3a9c41d2e8b605" });
  await operator.apply(aHypervisor("a"));
});

test.each(["/", "/console", "/console/fleet/a%2Fb?domain=pods"])(
  "%s is the console, with no token, under a strict policy",
  async (path) => {
    const { status, headers, body } = await stranger.call("GET", path);
    expect([status, headers.get("content-type")]).toEqual([200, "text/html; charset=utf-8"]);
    expect(headers.get("content-security-policy")).toMatch(
      /^default-src 'none'; script-src 'self';/,
    );
    expect(headers.get("content-security-policy")).not.toMatch(/unsafe|\*|data:/);
    const files = [...body.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, file]) => file);
    expect(files).toHaveLength(3);
    for (const file of files) {
      const { headers } = await stranger.call("GET", file);
      expect(headers.get("cache-control"), file).toContain("immutable");
    }
  },
);

test.each(["/v1/nowhere", "/apis/nowhere", "/console/assets/..%2Findex.html", "/fleet"])(
  "%s is not found, in JSON",
  async (path) => {
    expect((await operator.call("GET", path)).body).toMatchObject({ kind: "Status", code: 404 });
  },
);

test.each(["/v1/hosts", "/v1/pipelines", "/v1/reservations", "/v1/reservations-by-project"])(
  "%s needs the token, and is described",
  async (path) => {
    expect((await stranger.call("GET", path)).status).toBe(401);
    const { paths } = await operator.get("/openapi.json");
    expect(paths[path].get.responses[200].content).toBeDefined();
    expect(paths["/"]).toBeUndefined();
  },
);

test("pipelines are listed with their steps, and with what a step lacks", async () => {
  const load = {
    name: "host_metric",
    multiplier: 2,
    params: { knowledge: "load", lowerBound: 0, upperBound: 1 },
  };
  const tried = { name: "most_free", scope: { sandbox: true } };
  await operator.apply(aPipeline("own", { weighers: [load, tried, tried] }));
  const { items } = await operator.get("/v1/pipelines");
  expect(items.find(({ name }) => name === "pack").steps).toContainEqual(
    expect.objectContaining({
      role: "filter",
      label: "filter_correct_az",
      summary: expect.any(String),
    }),
  );
  expect(items.find(({ name }) => name === "own")).toMatchObject({
    ...{ domain: "nova", builtIn: false, ready: true },
    steps: [
      { label: "host_metric", multiplier: 2, problem: expect.stringContaining("load") },
      { label: "most_free", sandboxed: true },
      { label: "most_free #2" },
    ],
  });
});

test("reservations are added up by project, and those that are not ready come first", async () => {
  const { status: _, ...huge } = aReservation("z-huge", {
    memory: "1Ti",
    spec: { targetHost: undefined },
  });
  await operator.apply(
    aReservation("one"),
    aReservation("two"),
    aReservation("x", { project: "p" }),
    huge,
  );
  await operator.place({ project: "owner", resources: { cpu: 2, memory: "8Gi" } });
  await eventually(async () =>
    expect((await operator.get("/v1/reservations-by-project")).items).toMatchObject([
      {
        ...{ project: "owner", reservations: 3 },
        ...{
          used: { memory: 8 * GiB },
          held: { memory: 56 * GiB },
          unplaced: { memory: 1024 * GiB },
        },
      },
      { project: "p", reservations: 1 },
    ]),
  );
  expect(await operator.get("/v1/reservations?project=owner&limit=2")).toMatchObject({
    total: 3,
    items: [
      { name: "z-huge", ready: false, reason: "NoHostsFound" },
      { name: "one", host: "a" },
    ],
  });
});

test("a search that found nothing goes on from the newest decision", async () => {
  const resources = { cpu: 1, memory: "1Gi" };
  await operator.place({ id: "early-bird", resources });
  const { items, newest } = await operator.get("/v1/decisions?text=owl");
  expect(items).toEqual([]);
  await operator.place({ id: "late-bird", resources });
  expect((await operator.get(`/v1/decisions?text=bird&after=${newest}`)).items).toMatchObject([
    { workloadId: "late-bird" },
  ]);
  expect((await operator.call("GET", "/v1/decisions?text=a&watch=true")).status).toBe(400);
});
