import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { berth, cleanUp, fileWith, startBerth, temporaryFolder } from "../support/berth.ts";
import { aHypervisor, aPipeline } from "../support/resources.ts";

afterAll(cleanUp);

const resources = { cpu: 4, memory: "8Gi" };
const group = { id: "web", policy: "anti-affinity" };
const secret = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "login", namespace: "default" },
  stringData: { password: "hunter2" },
};
const newPath = () => join(temporaryFolder(), "new folder?");
const modeOf = (path) => statSync(path).mode & 0o777;
const filesIn = (folder) =>
  readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "base64")]);

let server: Awaited<ReturnType<typeof startBerth>>;
let backup: string;

beforeAll(async () => {
  server = await startBerth();
  await server.apply(aHypervisor("a", { cpu: 1e6, memory: "1Pi" }), aPipeline("kept"), secret);
  await server.place({ id: "one", resources, group });
  backup = newPath();
  const result = await berth(["backup", backup], { env: { BERTH_DATA: server.data } });
  expect(result).toMatchObject({ code: 0, stderr: "" });
});

async function serveRestored(from: string) {
  const data = newPath();
  expect(await berth(["restore", from, "--data", data])).toMatchObject({ code: 0, stderr: "" });
  return startBerth({ data });
}

test("resources, Secrets, decisions and open holds come back, for their owner's eyes alone", async () => {
  const before = filesIn(backup);
  const restored = await serveRestored(backup);
  expect(await restored.explain("one")).toMatchObject({ host: "a", claimIsOpen: true });
  expect((await restored.place({ resources, group })).hosts).toEqual([]);
  expect((await restored.place({ resources, pipeline: "kept" })).hosts).toEqual(["a"]);
  expect(readFileSync(join(restored.data, "store.db"), "latin1")).toMatch(/hunter2|aHVudGVyMg==/);
  for (const folder of [backup, restored.data, server.data]) {
    expect(modeOf(folder)).toBe(0o700);
    for (const name of readdirSync(folder).filter((name) => name !== "lock")) {
      expect(modeOf(join(folder, name)), name).toBe(0o600);
    }
  }
  expect(filesIn(backup)).toEqual(before);
});

test("a backup under load shows the store and the journal at one moment", async () => {
  // The writes alternate between the two databases, so at any moment they are at most one apart.
  let [turns, isDone] = [0, false];
  async function alternate() {
    for (; !isDone; turns++) {
      await server.apply(aHypervisor(`turn-${turns}`, { cpu: 0 }));
      await server.place({ id: `turn-${turns}`, resources });
    }
  }
  const load = alternate();
  const taken = newPath();
  const { code } = await berth(["backup", taken, "--data", server.data]);
  isDone = true;
  await load;
  expect(code).toBe(0);

  const restored = await serveRestored(taken);
  const { items } = await restored.get("/apis/kvm.cloud.sap/v1/hypervisors");
  const [hosts, claims] = [items.length, (await restored.get("/v1/status")).domains[0].claims];
  expect(claims).toBeGreaterThan(1);
  expect([claims, claims + 1]).toContain(hosts);
});

test("the folder of a killed server is backed up with what its log still holds", async () => {
  const killed = await startBerth();
  await killed.apply(aHypervisor("b"));
  await killed.place({ id: "last", resources });
  await killed.stop("SIGKILL");
  const taken = temporaryFolder();
  const config = fileWith("berth.yaml", `data: ${killed.data}`);
  const { stdout } = await berth(["backup", taken, "--config", config, "-o", "json"]);
  expect(JSON.parse(stdout).databases).toMatchObject([
    { name: "journal.db", format: 1 },
    { name: "store.db", format: 1 },
  ]);
  expect(await (await serveRestored(taken)).explain("last")).toMatchObject({ claimIsOpen: true });
});

test("neither command overwrites anything", async () => {
  const [before, used] = [filesIn(backup), temporaryFolder()];
  writeFileSync(join(used, "store.db"), "mine");
  for (const [args, complaint] of [
    [["backup", backup, "--data", server.data], "is not empty"],
    [["restore", backup, "--data", server.data], "another Berth is using it"],
    [["restore", backup, "--data", used], "holds a store.db"],
  ]) {
    expect(await berth(args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(complaint),
    });
  }
  expect(filesIn(backup)).toEqual(before);
  expect(readFileSync(join(used, "store.db"), "utf8")).toBe("mine");
});

test("a backup that fails leaves nothing behind", async () => {
  const [data, taken] = [temporaryFolder(), newPath()];
  expect((await berth(["backup", taken, "--data", data])).stderr).toContain("holds no database");
  cpSync(backup, data, { recursive: true });
  truncateSync(join(data, "journal.db"), 8192);
  expect((await berth(["backup", taken, "--data", data])).stderr).toContain("malformed");
  expect(existsSync(taken)).toBe(false);
});

const replacing = (from, to) => (path) =>
  writeFileSync(path, readFileSync(path, "latin1").replace(from, to), "latin1");

test.each([
  ["store.db", "is damaged", replacing('"kept"', '"kepd"')],
  ["journal.db", "is missing", rmSync],
  ["backup.json", "was cut short", rmSync],
  ["backup.json", "has format 99", replacing(/"format": \d+/, '"format": 99')],
])("a backup is refused untouched when its %s %s", async (name, complaint, spoil) => {
  const [spoilt, data] = [newPath(), newPath()];
  cpSync(backup, spoilt, { recursive: true });
  spoil(join(spoilt, name));
  const before = filesIn(spoilt);
  const result = await berth(["restore", spoilt, "--data", data]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(complaint) });
  expect(existsSync(data)).toBe(false);
  expect(filesIn(spoilt)).toEqual(before);
});
