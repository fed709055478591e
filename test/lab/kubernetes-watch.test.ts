import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { ApiClient } from "../../src/adapters/kubernetes/client.ts";
import { RemoteStore } from "../../src/adapters/kubernetes/remote-store.ts";
import { hypervisorKind as kind } from "../../src/core/resources/hypervisor.ts";
import { createLog } from "../../src/runtime/log.ts";
import { Mirror } from "../../src/runtime/mirror.ts";
import { cleanUp, eventually, onCleanUp } from "../support/berth.ts";
import { aHypervisor } from "../support/resources.ts";
import { startCluster } from "./support/cluster.ts";
import { startProxy } from "./support/proxy.ts";

let cluster;
beforeAll(async () => {
  // Without fairness, the limit sheds load at once. It spares the admin.
  const apiServerArgs = ["--enable-priority-and-fairness=false", "--max-requests-inflight=1"];
  cluster = await startCluster({ apiServerArgs });
  await cluster.installCrds("deploy/chart/definitions");
}, 900_000);
afterAll(cleanUp);

function clientWith(endpoint) {
  const client = new ApiClient({ ...cluster.endpoint, ...endpoint });
  onCleanUp(() => client.close());
  return client;
}

/** A mirror of one host, and a change that swaps that host for another. */
async function mirrored(prefix, endpoint = {}, prepare = (_store, _swap) => {}) {
  const [old, next] = [`${prefix}-old`, `${prefix}-new`];
  await cluster.store.create(kind, aHypervisor(old));
  async function swap() {
    await cluster.store.delete({ kind, name: old });
    await cluster.store.create(kind, aHypervisor(next));
  }
  const store = new RemoteStore(clientWith(endpoint), { watchSeconds: 1 });
  const lists = vi.spyOn(store, "list");
  prepare(store, swap);
  const names = new Set();
  const consume = (name, object) => (object ? names.add(name) : names.delete(name));
  const mirror = new Mirror(store, kind, consume, createLog("silent"));
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  await mirror.start(stop.signal);
  return {
    ...{ mirror, lists, swap },
    caughtUp: () => eventually(() => names.has(next) && !names.has(old)),
  };
}

test("a watch that the server ends goes on where it was, with no new list", async () => {
  const streams = vi.spyOn(ApiClient.prototype, "stream");
  const { lists, swap, caughtUp } = await mirrored("renewed");
  await eventually(() => streams.mock.calls.length >= 3);
  await swap();
  await caughtUp();
  expect(lists).toHaveBeenCalledTimes(1);
});

test("a mirror lists again after a 410", async () => {
  let failure;
  const { caughtUp } = await mirrored("gone", {}, (store, swap) => {
    const watch = store.watch.bind(store);
    vi.spyOn(store, "watch").mockImplementationOnce(async (kind, _version, ...rest) => {
      await swap();
      await watch(kind, "1", ...rest).catch((error) => {
        failure = error;
        throw error;
      });
    });
  });
  await caughtUp();
  expect(failure).toMatchObject({ reason: "Expired" });
});

test("a mirror notices a silent stall, and catches up with what it missed", async () => {
  const proxy = await startProxy(cluster.port);
  const endpoint = { url: `https://127.0.0.1:${proxy.port}`, timeoutMs: 3000 };
  const { mirror, swap, caughtUp } = await mirrored("stalled", endpoint);
  proxy.stall();
  await swap();
  await eventually(() => /no answer/.test(mirror.status.problem));
  proxy.mend();
  await caughtUp();
});

test("calls that an overloaded API server sheds with 429 get through later", async () => {
  await cluster.kubectl(["create", "serviceaccount", "eager"]);
  const grant = ["--clusterrole=cluster-admin", "--serviceaccount=default:eager"];
  await cluster.kubectl(["create", "clusterrolebinding", "eager", ...grant]);
  const client = clientWith({ token: await cluster.serviceAccountToken("default", "eager") });
  const call = { path: "/apis/rbac.authorization.k8s.io/v1/clusterroles" };
  await eventually(() => client.json(call));
  const hasShed = async () =>
    /^apiserver_request_terminations_total\{code="429".*clusterroles/m.test(
      (await cluster.kubectl(["get", "--raw", "/metrics"])).stdout,
    );
  for (let round = 0; round < 20 && !(await hasShed()); round++) {
    await Promise.all([1, 2, 3, 4].map(() => client.json(call)));
  }
  expect(await hasShed()).toBe(true);
});

test("a mirror outlasts a restart of the API server", async () => {
  const { mirror, swap, caughtUp } = await mirrored("restarted");
  await cluster.restartApiServer(() => eventually(() => mirror.status.problem));
  await swap();
  await caughtUp();
  expect(mirror.status.problem).toBeUndefined();
});
