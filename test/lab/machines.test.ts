import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { collectionPath } from "../../src/core/resources/kind.ts";
import {
  machineClassKind,
  machineKind,
  machinePoolKind,
} from "../../src/core/resources/machine.ts";
import { cleanUp, eventually } from "../support/berth.ts";
import { aMachine, aMachineClass, aMachinePool, counted } from "../support/machines.ts";
import { publicData } from "../support/public-data.ts";
import { forAll } from "./support/objects.ts";
import { startSite, tokens } from "./support/site.ts";

let site;
let release;
let berth;

const crd = (plural: string) => publicData(`cortex/crds/compute.ironcore.dev_${plural}.yaml`);

// From the chart, so that every test also proves its permissions.
beforeAll(async () => {
  site = await startSite();
  for (const plural of ["machinepools", "machineclasses"]) await site.installCrds(crd(plural));
  const machines = readFileSync(crd("machines"), "utf8");
  await site.installCrds("-", machines.replace("scope: Cluster", "scope: Namespaced"));
  await create(aMachineClass("small"));
  release = await site.install({ controllers: { machines: true } });
  berth = await release.startPod();
}, 300_000);

afterAll(async () => {
  try {
    await site?.reset();
  } finally {
    await cleanUp();
  }
});

const kinds = [machineKind, machinePoolKind, machineClassKind];
const collectionOf = ({ kind, metadata }) =>
  collectionPath(
    kinds.find((it) => it.kind === kind),
    metadata.namespace,
  );
const call = (method: string, object, body?) =>
  site.client.json({ method, path: `${collectionOf(object)}/${object.metadata.name}`, body });
const create = (...objects) =>
  forAll(objects, (body) => site.client.json({ method: "POST", path: collectionOf(body), body }));

/** Each test has pools of its own, and its machines select them. */
const yard = (name: string) => ({
  pool: (id, rest = {}) => aMachinePool(id, { labels: { yard: name }, ...rest }),
  machine: (id, rest = {}) => aMachine(id, { machinePoolSelector: { yard: name }, ...rest }),
});

const poolNow = async (machine) => (await call("GET", machine)).spec.machinePoolRef?.name;
const poolOf = (machine) => eventually(() => poolNow(machine));

async function notesOn({ metadata }) {
  const query = { fieldSelector: `regarding.name=${metadata.name}` };
  const { items } = await site.client.json({ path: "/apis/events.k8s.io/v1/events", query });
  return items.map(({ reason, note }) => `${reason}: ${note}`);
}
const told = (machine, text: string) =>
  eventually(async () => (await notesOn(machine)).find((note) => note.includes(text)));

test("a machine goes to the one pool that suits it, and explain says why not the others", async () => {
  const { pool, machine } = yard("rules");
  await create(
    pool("other-class", { room: { large: 9 } }),
    pool("offline", { state: "Offline" }),
    pool("tainted", { taints: [{ key: "reserved", effect: "NoSchedule" }] }),
    pool("full", { allocatable: counted({ small: 0 }) }),
    aMachinePool("unlabelled"),
    pool("suitable", { room: { small: 1 } }),
  );
  const fleet = async () =>
    (await berth.get("/v1/status")).domains.find((it) => it.name === "machines");
  await eventually(async () => (await fleet()).hosts.live === 6);
  const web = machine("web");
  await create(web);
  expect(await poolOf(web)).toBe("suitable");
  await told(web, "Scheduled: Successfully assigned default/web to suitable");
  const { explanation } = await berth.explain("default/web");
  expect(
    Object.fromEntries(explanation.misses.map((it) => [it.host, it.findings[0].code])),
  ).toEqual({
    ...{ "other-class": "class-not-offered", offline: "closed", tainted: "tainted" },
    ...{ full: "no-room", unlabelled: "not-selected" },
  });
  const env = { BERTH_TOKEN: tokens.reader };
  const { stdout } = await berth.cli(["explain", "default/web", "--host", "offline"], { env });
  expect(stdout).toContain("its state is Offline");
});

test("a machine that does not fit says why, and wakes for each kind of new room", async () => {
  const { pool, machine } = yard("waking");
  const only = pool("only", { room: { small: 1, late: 1 }, state: "Pending" });
  const [first, second, third] = ["first", "second", "third"].map((name) => machine(name));
  await create(first);
  expect(await told(first, "FailedScheduling")).toContain("berth explain default/first");
  await create(only);
  await told(first, "its state is Pending");
  await call("PATCH", only, { status: { state: "Ready" } });
  expect(await poolOf(first)).toBe("only");

  await create(second);
  await told(second, "class/machine.small is short by 1");
  await call("DELETE", first);
  expect(await poolOf(second)).toBe("only");

  await create(third);
  await told(third, "short by 1");
  const grown = { capacity: counted({ small: 2 }), allocatable: counted({ small: 1 }) };
  await call("PATCH", only, { status: grown });
  expect(await poolOf(third)).toBe("only");

  const early = machine("early", { of: "late" });
  await create(early);
  await told(early, "the MachineClass late does not exist");
  await create(aMachineClass("late"));
  expect(await poolOf(early)).toBe("only");
});

test("it takes the machines of Cortex's names, and counts but leaves alone those of others", async () => {
  const { pool, machine } = yard("names");
  const foreign = machine("foreign", { scheduler: "another" });
  const ours = ["", "berth", "cortex"].map((scheduler) => machine(`by${scheduler}`, { scheduler }));
  await create(pool("shared"), foreign, machine("pinned", { on: "shared" }));
  await create(...ours);
  for (const it of ours) expect(await poolOf(it)).toBe("shared");
  const surplus = machine("surplus");
  await create(surplus);
  await told(surplus, "short by 1");
  expect([await poolNow(foreign), await notesOn(foreign)]).toEqual([undefined, []]);
});

test("a refused write frees the room for the next machine", async () => {
  const { pool, machine } = yard("refused");
  const [frozen, next] = [machine("frozen", { scheduler: "nobody" }), machine("next")];
  await create(pool("single", { room: { small: 1 } }), frozen);
  const redefine = (versions) =>
    site.client.json({
      method: "PATCH",
      path: "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/machines.compute.ironcore.dev",
      body: { spec: { versions } },
    });
  const { spec } = (await site.crds()).find((it) => it.spec.names.kind === "Machine");
  const rule = "self.metadata.name != 'frozen' || !has(self.spec.machinePoolRef)";
  spec.versions[0].schema.openAPIV3Schema["x-kubernetes-validations"] = [
    { rule, message: "frozen" },
  ];
  await redefine(spec.versions);
  const path = `${collectionOf(frozen)}/frozen`;
  const trial = {
    method: "PATCH",
    path,
    query: { dryRun: "All" },
    body: machine("frozen", { on: "x" }),
  };
  await eventually(() =>
    site.client.json(trial).then(
      () => false,
      () => true,
    ),
  );

  await call("PATCH", frozen, { spec: { scheduler: "berth" } });
  await told(frozen, "cannot bind the machine to single");
  await create(next);
  expect(await poolOf(next)).toBe("single");
});

test("a burst overbooks no pool that never counts, among other writers and across kill -9", async () => {
  const { pool, machine } = yard("burst");
  const sizes = { "rack-a": 10, "rack-b": 30, "rack-c": 60 };
  await create(...Object.entries(sizes).map(([name, small]) => pool(name, { room: { small } })));
  const burst = Array.from({ length: 120 }, (_, at) => machine(`burst-${at}`));
  const submit = (some) =>
    forAll(some, async (it) => {
      await create(it);
      await call("PATCH", it, { status: { state: "Pending" } });
    });
  await submit(burst.slice(0, 80));
  await berth.stop("SIGKILL");
  await submit(burst.slice(80));
  berth = await release.startPod();
  const counts = async () => {
    const { items } = await site.store.list(machineKind);
    const on = (name) => items.filter(({ spec }) => spec.machinePoolRef?.name === name).length;
    return Object.fromEntries(Object.keys(sizes).map((name) => [name, on(name)]));
  };
  await eventually(async () => Object.values(await counts()).reduce((a, b) => a + b) >= 100);
  const last = machine("after-the-burst");
  await create(last);
  await told(last, "short by 1");
  expect(await counts()).toEqual(sizes);
});

test("Cortex's own cluster-scoped CRD and its pipeline work as they are", async () => {
  await berth.stop();
  expect((await site.kubectl(["delete", "crd", "machines.compute.ironcore.dev"])).code).toBe(0);
  await site.installCrds(crd("machines"));
  const manifest = publicData("cortex/manifests/cortex-ironcore.yaml");
  expect((await site.kubectl(["apply", "-f", manifest])).code).toBe(0);
  berth = await release.startPod();
  const global = { ...yard("burst").machine("global"), metadata: { name: "global" } };
  await create(global);
  expect(await poolOf(global)).toBe("rack-a");
  await told(global, "Successfully assigned global to rack-a");
  const { explanation } = await berth.explain("global");
  expect(explanation.steps).toContainEqual(
    expect.objectContaining({ step: "poolcapacity", role: "guard" }),
  );
});
