import { afterAll, beforeAll, expect, test } from "vitest";
import {
  cleanUp,
  clientOf,
  fileWith,
  onCleanUp,
  startBerth,
  temporaryFolder,
} from "../support/berth.ts";
import { OpenStackDouble } from "../support/openstack-double.ts";
import { fault } from "../support/openstack-routes.ts";
import { addServices } from "../support/openstack-services.ts";
import { smallFlavor } from "../support/openstack-state.ts";

let double;
let berth;
let env;
beforeAll(async () => {
  double = await OpenStackDouble.start();
  onCleanUp(() => double.stop());
  addServices(double);
  double.state.populate({ hosts: 2, servers: 2 });
  env = double.configure(temporaryFolder());
  berth = await startBerth({ args: ["--cloud", "double"], env });
});
afterAll(cleanUp);

const noValidHost = "No valid host was found. ";

function refused(name, flavor = {}) {
  const more = { name, status: "ERROR", fault: noValidHost, taskState: null };
  return double.state.addServer(undefined, { ...more, flavor: { ...smallFlavor, ...flavor } });
}

test("says that it is a reconstruction, and claims and journals nothing", async () => {
  const { id } = refused("fits");
  const rebuilt = await berth.explain(id);
  expect(rebuilt).toMatchObject({ id: "", mode: "preview", outcome: "placed", workloadId: id });
  expect(rebuilt.workload).toMatchObject({ project: "project-a", flavor: "small" });
  expect(rebuilt.reconstruction.server).toMatchObject({ name: "fits", fault: noValidHost });
  const { stdout } = await berth.cli(["explain", "fits"]);
  expect(stdout).toMatch(/^Reconstruction\..*today's fleet.*Nova says No valid host was found/s);
  expect(stdout).toMatch(/Not known\n.*the image's properties.*It fits now/s);
  expect((await berth.get("/v1/decisions")).items).toEqual([]);
  expect((await berth.get("/v1/status")).domains[0].claims).toBe(0);
});

test.each([
  ["memory", { ram: 2 ** 20 }, "memory"],
  ["disk", { disk: 3000 }, "DISK_GB"],
  ["disk, with NUMA", { disk: 3000, extra_specs: { "hw:numa_nodes": "2" } }, "DISK_GB"],
  ["a trait", { extra_specs: { "trait:CUSTOM_GOLD": "required" } }, "CUSTOM_GOLD"],
  ["a GPU", { extra_specs: { "resources:VGPU": "1" } }, "VGPU"],
])("finds the lack of %s", async (name, flavor, word) => {
  refused(name, flavor);
  const { outcome, explanation } = await berth.explain(name);
  expect(outcome).toBe("refused");
  expect(explanation.reasons).toMatchObject([{ hosts: 2, example: expect.stringContaining(word) }]);
});

test.each([{ "hw:mem_page_size": "1GB" }, { "capabilities:of_nova": "yes" }])(
  "does not blame %j on hosts that say nothing of it",
  async (extra_specs) => {
    const { outcome, explanation } = await berth.explain(refused("vm", { extra_specs }).id);
    expect([outcome, explanation.reasons[0].kind]).toEqual(["placed", "unchecked"]);
  },
);

test("says when it left out a layout that the flavor does not settle", async () => {
  const { id } = refused("odd", { extra_specs: { "hw:numa_nodes": "3" } });
  expect((await berth.explain(id)).reconstruction.unknowns.at(-1)).toContain("NUMA layout");
});

test("keeps the server's group, and answers for one host", async () => {
  const { id } = refused("third");
  const [first] = double.state.servers.keys();
  double.state.addGroup("anti-affinity", [first, id]);
  expect((await berth.explain("third")).host).toBe("node0001");
  const { stdout } = await berth.cli(["explain", "third", "--host", "node0000"]);
  expect(stdout).toMatch(/^Reconstruction.*node0000 would be removed today.*anti_affinity/s);
});

test("a name is text, and must be that of one server", async () => {
  const name = "db (a|b) [é].*/\\";
  const { id } = refused(name);
  refused(name.replace("|", "-"));
  expect((await berth.explain(name)).workloadId).toBe(id);
  for (const unknown of [".*", "db", "detail", "("]) {
    await expect(berth.explain(unknown)).rejects.toThrow(/404.*Nova no server/);
  }
  const twins = [refused("twin").id, refused("twin").id];
  const { code, stderr } = await berth.cli(["explain", "twin"]);
  expect(code).toBe(1);
  expect(stderr).toMatch(new RegExp(`2 servers are named "twin".*${twins.join(".*")}`));
});

test("a name whose id is in the journal gives the real decision", async () => {
  const { id } = refused("known");
  const { decisionId } = await berth.place({ id, resources: { cpu: 1, memory: "1Gi" } });
  const decision = await berth.explain("known");
  expect([decision.id, decision.reconstruction]).toEqual([decisionId, undefined]);
});

test("a scheduler's token cannot look into Nova", async () => {
  const [reader, scheduler] = ["r", "s"].map((it) => it.repeat(32));
  const tokens = fileWith("tokens", `${reader} reader\n${scheduler} scheduler\n`);
  const { url } = await startBerth({ args: ["--cloud", "double", "--token-file", tokens], env });
  const as = (token) => clientOf(url, { authorization: `Bearer ${token}` });
  const { id } = refused("private");
  expect((await as(reader).explain(id)).workloadId).toBe(id);
  await expect(as(scheduler).explain(id)).rejects.toThrow("404");
});

test("does not take Nova's silence for absence", async () => {
  double.intercept = ({ url }) => (url.searchParams.has("name") ? fault(403, "No.") : undefined);
  const { code, stderr } = await berth.cli(["explain", "anything"]);
  expect(code).toBe(3);
  expect(stderr).toMatch(/Nova could not be asked: .* answered 403/);
});
