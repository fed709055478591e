import { hostname } from "node:os";
import { afterEach, beforeAll, describe, expect, test } from "vitest";
import { LibvirtLink } from "../../src/adapters/libvirt/link.ts";
import { parseQuantity } from "../../src/core/quantity.ts";
import { connectionOf, startAgent } from "../support/agent.ts";
import { berth, cleanUp, eventually, onCleanUp, startBerth } from "../support/berth.ts";
import { aBoundDomain, aDomain, uuidOf } from "../support/libvirt-xml.ts";
import { startLibvirtHost, startSsh } from "./support/libvirt-host.ts";
import { prepareLibvirtLab } from "./support/libvirt-packages.ts";

beforeAll(prepareLibvirtLab, 900_000);
afterEach(cleanUp);

const cells = [
  { id: 0, cpus: 4, memoryMiB: 8192, hugePages: 512 },
  { id: 1, cpus: 4, memoryMiB: 4096 },
  { id: 3, cpus: 0, memoryMiB: 2048 },
];

const figure = (text, label) => new RegExp(`${label}:? +(\\S+)`).exec(text)[1];
const claimsOn = async (server) => (await server.get("/v1/status")).domains[0].claims;

async function discover(socket, ...args) {
  const { code, stdout, stderr } = await berth([
    "discover",
    "--socket",
    socket,
    "-o",
    "json",
    ...args,
  ]);
  expect(code, stderr).toBe(0);
  return { ...JSON.parse(stdout), stderr };
}

async function reach(way) {
  const host = await startLibvirtHost(cells);
  if (way === "directly") return { host, socket: host.socket };
  const ssh = await startSsh(host);
  return { host, socket: ssh.socket, ssh, tunnel: await ssh.forward() };
}

describe.each(["directly", "through ssh"])("a real libvirtd, reached %s", (way) => {
  test("gives the figures that virsh gives", async () => {
    const { host, socket } = await reach(way);
    const hugepages =
      "<memoryBacking><hugepages/></memoryBacking><numatune><memory nodeset='0'/></numatune>";
    await host.define(
      aDomain(1, { vcpu: "<vcpu current='2'>4</vcpu>" }),
      aBoundDomain(2, { cell: 1, cpuset: "4-7", cpus: 3 }),
      aDomain(3, { memoryMiB: 512, more: hugepages }),
    );
    await host.virsh("start vm-1; suspend vm-1");
    const { metadata, status } = await discover(socket);

    expect(metadata.name).toBe(hostname().toLowerCase());
    expect(status.operatingSystem.kernelName).toBe("Linux");
    const versions = await host.virsh("version", "--daemon");
    expect(status.libVirtVersion).toBe(figure(versions, "Running against daemon"));
    expect(status.hypervisorVersion).toBe(figure(versions, "Running hypervisor: QEMU"));
    const node = await host.virsh("nodeinfo");
    expect(status.capacity.cpu).toBe(figure(node, "CPU\\(s\\)"));
    expect(status.capabilities.cpuArch).toBe(figure(node, "CPU model"));
    expect(status.domainCapabilities.hypervisorType).toBe("qemu");
    expect(status.domainCapabilities.supportedDevices).toContain("disk/virtio");

    const stated = [
      ...(await host.virsh("capabilities")).matchAll(
        /<cell id='(\d+)'>\s*<memory unit='KiB'>(\d+)/g,
      ),
    ];
    expect(status.cells.map((it) => [it.cellID, parseQuantity(it.capacity.memory)])).toEqual(
      stated.map(([, id, kib]) => [Number(id), kib * 1024]),
    );
    expect(status.cells).toMatchObject([
      {
        capacity: { cpu: "4", memory: "8Gi", "hugepages-2Mi": "1Gi" },
        allocation: { cpu: "0", memory: "512Mi", "hugepages-2Mi": "512Mi" },
      },
      { capacity: { cpu: "4", memory: "4Gi" }, allocation: { cpu: "3", memory: "1Gi" } },
      { capacity: { cpu: "0", memory: "2Gi" }, allocation: { cpu: "0", memory: "0" } },
    ]);

    const listed = (await host.virsh("list", "--all", "--uuid")).split(/\s+/).sort();
    expect(status.instances.map((it) => it.id)).toEqual(listed);
    for (const { id, name, active, resources } of status.instances) {
      const info = await host.virsh("dominfo", id);
      expect({
        name,
        active,
        cpu: resources.cpu,
        kib: parseQuantity(resources.memory) / 1024,
      }).toEqual({
        name: figure(info, "Name"),
        active: figure(info, "Id") !== "-",
        cpu: figure(info, "CPU\\(s\\)"),
        kib: Number(figure(info, "Max memory")),
      });
    }
    expect(status.allocation).toMatchObject({ cpu: "6", memory: "1568Mi" });
  });

  test("shows a guest's start and end by events alone, and its claim ends", async () => {
    const { host, socket } = await reach(way);
    const server = await startBerth();
    const agent = await startAgent(server, { socket });
    const request = { id: uuidOf(1), resources: { cpu: 1, memory: "32Mi" } };
    await eventually(async () => (await server.place(request)).hosts.length === 1);
    expect(await claimsOn(server)).toBe(1);

    await host.create(aDomain(1));
    const running = await agent.until((it) => it.instances[0]?.active);
    expect(running.instances).toMatchObject([{ id: uuidOf(1), resources: { memory: "32Mi" } }]);
    await eventually(async () => (await claimsOn(server)) === 0);

    await host.virsh("destroy", "vm-1");
    const empty = await agent.until((it) => it.numInstances === 0);
    expect(empty.allocation).toMatchObject({ cpu: "0", memory: "0" });
  });

  test("shows a hot-added vCPU after a poll", async () => {
    const { host, socket } = await reach(way);
    await host.create(
      aDomain(1, { vcpu: "<vcpu current='1'>2</vcpu>", more: "<features><acpi/></features>" }),
    );
    const agent = await startAgent(await startBerth(), { socket, args: ["--poll-seconds", "1"] });
    expect((await agent.status()).allocation.cpu).toBe("1");
    await host.virsh("setvcpus", "vm-1", "2", "--live");
    await agent.until((it) => it.allocation.cpu === "2");
  });

  test("is stale while the daemon is dead, and heals, events included", async () => {
    const { host, socket } = await reach(way);
    await host.create(aDomain(1));
    const server = await startBerth();
    const agent = await startAgent(server, { socket });
    const { conditions: _, ...figures } = await agent.status();

    await host.kill();
    const stale = await agent.untilConnection("False");
    expect(stale).toMatchObject(figures);
    expect(connectionOf(stale).reason).toBe("ConnectFailed");
    await eventually(async () => (await server.get("/v1/status")).domains[0].hosts.stale === 1);

    await host.start();
    expect(await agent.untilConnection("True")).toMatchObject(figures);
    await host.virsh("destroy", "vm-1");
    await agent.until((it) => it.numInstances === 0);
  });
});

test("a killed tunnel heals, with what happened meanwhile", async () => {
  const { host, socket, ssh, tunnel } = await reach("through ssh");
  const agent = await startAgent(await startBerth(), { socket });
  await tunnel.stop("SIGKILL");
  await agent.untilConnection("False");
  await host.define(aDomain(1));
  await ssh.forward();
  expect((await agent.untilConnection("True")).numInstances).toBe(1);
});

test("a killed server heals, with what happened meanwhile", async () => {
  const host = await startLibvirtHost(cells);
  const server = await startBerth();
  const agent = await startAgent(server, host);
  await server.stop("SIGKILL");
  await host.define(aDomain(1));
  await agent.lineMatching(/reporting failed/);
  await startBerth({ data: server.data, args: ["--listen", new URL(server.url).host] });
  await agent.until((it) => it.numInstances === 1);
});

test("pings keep a connection, and find a daemon that has frozen", async () => {
  const host = await startLibvirtHost(cells);
  const link = new LibvirtLink(
    { ...host, uri: "qemu:///system" },
    { callMs: 600_000, pingMs: 400 },
  );
  onCleanUp(() => link.close());
  const daemon = await link.daemon();
  await new Promise((resolve) => setTimeout(resolve, 2500));
  expect(await daemon.domains()).toEqual([]);
  await host.tell("signal", "STOP");
  await expect(eventually(() => daemon.domains().then(() => false), 100)).rejects.toThrow(
    "no answer to 3 pings",
  );
  await host.tell("signal", "CONT");
  await eventually(async () => (await link.daemon()).domains());
});

test("a read-only socket gives all but the domain capabilities", async () => {
  const host = await startLibvirtHost(cells);
  const { status, stderr } = await discover(`${host.socket}-ro`);
  expect(status.capacity.cpu).toBe("8");
  expect(status.domainCapabilities).toBeUndefined();
  expect(stderr).toContain("read-only socket");
});

test("another driver is read too, and a missing one is refused in libvirt's words", async () => {
  const { socket } = await startLibvirtHost(cells);
  const { status } = await discover(socket, "--uri", "test:///default");
  expect(status.instances).toMatchObject([{ name: "test", active: true }]);
  const refused = await berth(["discover", "--socket", socket, "--uri", "nothing:///system"]);
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no connection driver"),
  });
});
