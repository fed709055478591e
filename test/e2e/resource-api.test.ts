import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cleanUp, eventually, onCleanUp, startBerth } from "../support/berth.ts";
import { aHypervisor, aPipeline, aReservation } from "../support/resources.ts";

const hosts = "/apis/kvm.cloud.sap/v1/hypervisors";
const pipelines = "/apis/cortex.cloud/v1alpha1/pipelines";

let server;
beforeAll(async () => {
  server = await startBerth({ args: ["--log-level", "debug"] });
});
afterAll(cleanUp);

const withMetadata = (object, metadata) => ({
  ...object,
  metadata: { ...object.metadata, ...metadata },
});
const patch = (path, body) =>
  server.call("PATCH", path, body, { "content-type": "application/merge-patch+json" });
const actionsOf = async (...items) => (await server.apply(...items)).items.map((it) => it.action);

/** Gives a function that waits for the next event. */
async function watch(path, query) {
  const input = Readable.fromWeb((await fetch(`${server.url}${path}?watch=true&${query}`)).body);
  onCleanUp(() => input.destroy());
  const lines = createInterface({ input })[Symbol.asyncIterator]();
  return async () => JSON.parse((await lines.next()).value);
}

describe("objects", () => {
  test("spec and status are written apart, and only spec raises the generation", async () => {
    const created = await server.call("POST", hosts, aHypervisor("apart"));
    expect(created).toMatchObject({ status: 201, body: { metadata: { generation: 1 } } });
    expect(created.body.status).toBeUndefined();
    expect((await server.call("POST", hosts, aHypervisor("apart"))).body.reason).toBe(
      "AlreadyExists",
    );
    await patch(`${hosts}/apart/status`, {
      spec: { maintenance: "auto" },
      status: { numInstances: 1 },
    });
    const { body } = await patch(`${hosts}/apart`, {
      spec: { peerField: 1 },
      status: { numInstances: 2 },
    });
    expect([body.spec, body.status, body.metadata.generation]).toEqual([
      { peerField: 1 },
      { numInstances: 1 },
      2,
    ]);
    expect((await patch(`${hosts}/apart`, { spec: { peerField: null } })).body.spec).toEqual({});
  });

  test("a write that names an old version conflicts", async () => {
    const { body: old } = await server.call("POST", hosts, aHypervisor("raced"));
    const path = `${hosts}/raced`;
    expect((await server.call("PUT", path, { ...old, spec: { maintenance: "auto" } })).status).toBe(
      200,
    );
    const { resourceVersion } = old.metadata;
    const answers = [
      await server.call("PUT", path, old),
      await patch(`${path}/status`, { metadata: { resourceVersion }, status: {} }),
      await server.call("DELETE", path, { preconditions: { resourceVersion } }),
    ];
    expect(answers.map((it) => it.body.reason)).toEqual(["Conflict", "Conflict", "Conflict"]);
  });

  test("patches without a version all land", async () => {
    await server.apply(aHypervisor("shared"));
    const keys = Array.from({ length: 30 }, (_, at) => `key-${at}`);
    await Promise.all(
      keys.map((key) => patch(`${hosts}/shared`, { metadata: { labels: { [key]: "" } } })),
    );
    const { labels } = (await server.get(`${hosts}/shared`)).metadata;
    expect(Object.keys(labels)).toEqual(expect.arrayContaining(keys));
  });

  test("refused and dry-run writes change nothing", async () => {
    await server.apply(aHypervisor("firm"));
    const path = `${hosts}/firm`;
    const before = await server.get(path);
    const answers = [
      await patch(path, { spec: { maintenance: "soon" } }),
      await patch(path, { metadata: { name: "other" } }),
      await server.call("PATCH", path, {}, { "content-type": "application/json-patch+json" }),
      await patch(`${path}?dryRun=All`, { spec: { maintenance: "auto" } }),
      await server.call("DELETE", `${path}?dryRun=All`),
      await patch(`${hosts}/missing`, {}),
    ];
    expect(answers.map((it) => it.status)).toEqual([422, 400, 415, 200, 200, 404]);
    expect(await server.get(path)).toEqual(before);
  });

  test("a finalizer holds a deletion, and the host is closed meanwhile", async () => {
    await server.apply(
      withMetadata(aHypervisor("held", { zone: "held" }), { finalizers: ["x/y"] }),
    );
    expect((await server.cli(["delete", "hv", "held"])).stdout).toContain("goes once x/y is done");
    expect(
      (await server.place({ zone: "held", resources: { cpu: 1, memory: "1Gi" } })).hosts,
    ).toEqual([]);
    await patch(`${hosts}/held`, { metadata: { finalizers: null } });
    expect((await server.call("GET", `${hosts}/held`)).status).toBe(404);
  });

  test("pages list each object once", async () => {
    const names = ["r1", "r2", "r3", "r4", "r5"];
    await server.apply(...names.map((name) => aReservation(name, { host: "elsewhere" })));
    const pages = [];
    let cursor = "";
    do {
      const page = await server.get(
        `/apis/cortex.cloud/v1alpha1/reservations?limit=2&continue=${encodeURIComponent(cursor)}`,
      );
      pages.push(page.items.map((it) => it.metadata.name));
      cursor = page.metadata.continue;
    } while (cursor && pages.length <= names.length);
    expect(pages).toEqual([["r1", "r2"], ["r3", "r4"], ["r5"]]);
  });
});

describe("watch", () => {
  test("resumes from the version of a list", async () => {
    const { resourceVersion } = (await server.get(hosts)).metadata;
    await server.call("POST", hosts, aHypervisor("seen"));
    const next = await watch(hosts, `resourceVersion=${resourceVersion}`);
    await patch(`${hosts}/seen`, { spec: { maintenance: "auto" } });
    await server.call("DELETE", `${hosts}/seen`);
    for (const type of ["ADDED", "MODIFIED", "DELETED"]) {
      expect(await next()).toMatchObject({ type, object: { metadata: { name: "seen" } } });
    }
  });

  test("tells when an object gains or loses the labels", async () => {
    const racked = (name, rack) => withMetadata(aHypervisor(name), { labels: { rack } });
    await server.apply(racked("leaves", "1"), racked("joins", "2"));
    const next = await watch(hosts, "labelSelector=rack=1");
    const event = (type, name) => ({ type, object: { metadata: { name } } });
    expect(await next()).toMatchObject(event("ADDED", "leaves"));
    await server.apply(racked("leaves", "2"));
    await server.apply(racked("joins", "1"));
    expect([await next(), await next()]).toMatchObject([
      event("DELETED", "leaves"),
      event("ADDED", "joins"),
    ]);
  });

  test("from a version that the store does not have, ends with 410", async () => {
    const next = await watch(hosts, "resourceVersion=999999999");
    expect(await next()).toMatchObject({ type: "ERROR", object: { code: 410 } });
  });
});

describe("apply", () => {
  test("drops what the last manifest had, and keeps what others added", async () => {
    const first = withMetadata(aHypervisor("merged", { spec: { customTraits: ["A"] } }), {
      labels: { mine: "1" },
    });
    expect(await actionsOf(first, first)).toEqual(["created", "unchanged"]);
    await patch(`${hosts}/merged`, {
      metadata: { labels: { theirs: "1" } },
      spec: { maintenance: "auto" },
    });
    expect(await actionsOf({ ...first, metadata: { name: "merged" }, spec: undefined })).toEqual([
      "configured",
    ]);
    const { metadata, spec } = await server.get(`${hosts}/merged`);
    expect([metadata.labels, spec]).toEqual([{ theirs: "1" }, { maintenance: "auto" }]);
  });

  test("writes a status, unless it has an owner", async () => {
    const cpu = async () => (await server.get(`${hosts}/owned`)).status.capacity.cpu;
    await server.apply(aHypervisor("owned", { cpu: 1 }), aHypervisor("owned", { cpu: 2 }));
    expect(await cpu()).toBe(2);
    await patch(`${hosts}/owned`, { metadata: { annotations: { "berth/status-owner": "agent" } } });
    const { items } = await server.apply(aHypervisor("owned", { cpu: 3 }));
    expect(items).toMatchObject([{ action: "unchanged", statusOwner: "agent" }]);
    expect(await cpu()).toBe(2);
  });

  test("a Pipeline gets conditions for each generation, and warnings do not stop it", async () => {
    for (const generation of [1, 2]) {
      const { warnings } = await server.apply(aPipeline("judged", { colour: generation }));
      expect(warnings).toMatchObject([{ path: "items[0].spec.colour" }]);
      const good = (type) => ({ type, status: "True", observedGeneration: generation });
      await eventually(async () => {
        const { status } = await server.get(`${pipelines}/judged`);
        expect(status.conditions).toMatchObject(
          ["Ready", "AllStepsReady", "AllStepsIndexed"].map(good),
        );
        return true;
      });
    }
  });
});

describe("a Secret", () => {
  const secrets = "/api/v1/namespaces/cloud/secrets";
  const password = "correct-horse-battery";
  const secret = (name, fields) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name, namespace: "cloud" },
    ...fields,
  });

  test("is never shown or logged", async () => {
    const next = await watch(secrets, "");
    const stringData = { password };
    const copied = withMetadata(secret("posted", { stringData }), {
      annotations: { copy: password },
    });
    const answers = [
      await server.call("POST", secrets, copied),
      await server.apply(secret("applied", { stringData })),
      await patch(`${secrets}/posted`, { stringData: { again: password } }),
      await server.call("POST", secrets, secret("bad", { data: stringData })),
      await server.call("POST", secrets, secret("bad", { stringData: password })),
      await server.call("POST", secrets, secret("bad", { stringData: { password: [password] } })),
      await server.call("POST", secrets, `{"stringData": ${password}}`),
      await server.get(`${secrets}/posted/status`),
      await server.get("/api/v1/secrets"),
      await server.cli(["get", "secret", "applied", "-n", "cloud", "-o", "yaml"]),
      await next(),
    ];
    expect(answers.slice(3, 7).map((it) => it.status)).toEqual([422, 422, 422, 400]);
    const seen = JSON.stringify([answers, server.lines]);
    expect(seen).toContain("name: applied");
    expect(seen).not.toContain(password);
    expect(seen).not.toContain(btoa(password));
  });

  test("keeps its data when what was read is written back", async () => {
    const full = secret("kept", { stringData: { password } });
    await server.apply(full);
    const read = await server.get(`${secrets}/kept`);
    expect((await server.call("PUT", `${secrets}/kept`, read)).status).toBe(200);
    expect(await actionsOf(read, full)).toEqual(["unchanged", "unchanged"]);
    expect(await actionsOf(secret("kept", { data: {} }), full)).toEqual([
      "configured",
      "configured",
    ]);
  });
});
