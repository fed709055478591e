import { afterEach, beforeAll, expect, test } from "vitest";
import { startAgent } from "../support/agent.ts";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import { aBoundDomain } from "../support/libvirt-xml.ts";
import { startLibvirtHost } from "./support/libvirt-host.ts";
import { prepareLibvirtLab } from "./support/libvirt-packages.ts";

beforeAll(prepareLibvirtLab, 900_000);
afterEach(cleanUp);

test("a VM that fits a host's totals but none of its cells goes to the other host", async () => {
  const cells = [0, 1].map((id) => ({ id, cpus: 4, memoryMiB: 8192 }));
  const [split, whole] = [await startLibvirtHost(cells), await startLibvirtHost(cells)];
  // Both have 7Gi free: one as 3Gi and 4Gi, the other as 1Gi and 6Gi.
  for (const [host, first, second] of [
    [split, 5, 4],
    [whole, 7, 2],
  ]) {
    await host.define(
      aBoundDomain(first, { cell: 0, cpuset: "0-3", memoryMiB: first * 1024 }),
      aBoundDomain(second, { cell: 1, cpuset: "4-7", memoryMiB: second * 1024 }),
    );
  }
  const server = await startBerth();
  await startAgent(server, { socket: split.socket, name: "split" });
  await startAgent(server, { socket: whole.socket, name: "whole" });

  const anywhere = { resources: { cpu: 2, memory: "6Gi" }, dryRun: true };
  await eventually(async () => (await server.place(anywhere)).hosts.length === 2);
  expect((await server.place({ ...anywhere, cells: 1 })).hosts).toEqual(["whole"]);
  const placed = await server.cli(["place", "--cpu", "2", "--memory", "6Gi", "--cells", "1"]);
  const [, id] = /Would place (\S+) on whole/.exec(placed.stdout);
  const explained = await server.cli(["explain", id, "--host", "split"]);
  for (const { stdout } of [placed, explained]) {
    expect(stdout).toContain("memory is short by 2Gi on cell 1: needs 6Gi, 4Gi free");
  }
});
