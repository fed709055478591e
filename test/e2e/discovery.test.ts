import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { hypervisorPath, startAgent } from "../support/agent.ts";
import {
  berth,
  cleanUp,
  clientOf,
  eventually,
  startBerth,
  temporaryFolder,
} from "../support/berth.ts";
import { startFakeLibvirtd } from "../support/fake-libvirtd.ts";
import { aBoundDomain, domainCapabilities, twoCells, uuidOf } from "../support/libvirt-xml.ts";

afterEach(cleanUp);

function saved(name, text) {
  const file = join(temporaryFolder(), name);
  writeFileSync(file, text);
  return file;
}

const savedHost = () => ["discover", "--name", "a", "--capabilities", saved("host.xml", twoCells)];

test("what is discovered from saved XML can be applied, and placed on", async () => {
  const args = [
    ...[...savedHost(), "--zone", "az-a", "--reserve", "cpu=2", "--reserve", "memory=2Gi"],
    ...["--domcapabilities", saved("domcaps.xml", domainCapabilities)],
    ...["--domain", saved("vm.xml", aBoundDomain(1, { cell: 1, cpuset: "4-7" }))],
  ];
  expect((await berth(args)).stdout).toMatch(/cell 1 +2 of 3 +1Gi of 7Gi/);
  const { stdout: input, stderr } = await berth([...args, "-o", "yaml"]);
  expect(stderr).toBe("");
  const server = await startBerth();
  expect(await server.cli(["apply", "-f", "-"], { input })).toMatchObject({ code: 0, stderr: "" });
  const hostsFor = async (cpu) =>
    (await server.place({ resources: { cpu, memory: "1Gi" }, zone: "az-a", dryRun: true })).hosts;
  expect([await hostsFor(4), await hostsFor(5)]).toEqual([["a"], []]);
});

test.each([
  [["--reserve", "memory=4096"], 2, "add a unit"],
  [["--reserve", "disk=1"], 2, "amounts of cpu, memory or a page pool"],
  [["--dedicated-cpus", "3-1"], 2, "a set such as"],
  [["--dedicated-cpus", "0-3", "--shared-cpus", "3-7"], 2, "CPU 3 is in both"],
  [["--name", "Node_1"], 2, "lower-case letters"],
  [["--uri", "test:///default"], 2, "--uri is for a daemon"],
  [["--reserve", "cpu=9"], 1, "the host has 8"],
  [["--domain", "missing.xml"], 1, "cannot read missing.xml"],
  [["--domain", "package.json"], 1, "package.json: is not complete, well-formed XML"],
])("discover %j says what is wrong", async (args, code, message) => {
  const result = await berth([...savedHost(), ...args]);
  expect(result).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
});

test("discover names the socket that it cannot reach", async () => {
  const socket = join(temporaryFolder(), "none");
  expect(await berth(["discover", "--socket", socket])).toMatchObject({
    code: 1,
    stderr: `error: cannot reach libvirt at ${socket}: there is no such socket; is the daemon running?\n`,
  });
});

test("an agent with its own token reports a VM, ends its claim, and stops cleanly", async () => {
  const tokens = saved("tokens", "token-for-operator\ntoken-for-the-agent agent node-1\n");
  const { url } = await startBerth({ args: ["--token-file", tokens] });
  const server = clientOf(url, { authorization: "Bearer token-for-operator" });
  const fake = await startFakeLibvirtd();
  const agent = await startAgent(server, {
    socket: fake.socket,
    args: ["--token-file", saved("token", "token-for-the-agent")],
    env: { BERTH_RESERVE: "cpu=1" },
  });
  expect((await server.get(hypervisorPath("node-1"))).status.capacity.cpu).toBe("7");
  const claims = async () => (await server.get("/v1/status")).domains[0].claims;
  await server.place({ id: uuidOf(1), resources: { cpu: 2, memory: "1Gi" } });
  expect(await claims()).toBe(1);
  fake.host.domains.set("vm-1", aBoundDomain(1, {}));
  fake.sendEvent();
  await eventually(async () => (await claims()) === 0);
  expect(await agent.stop()).toBe(0);
});
