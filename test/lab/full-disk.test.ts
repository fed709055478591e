import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import {
  berth,
  cleanEnv,
  cleanUp,
  clientOf,
  eventually,
  onCleanUp,
  program,
  startBerth,
  temporaryFolder,
} from "../support/berth.ts";
import { aHypervisor, aReservation } from "../support/resources.ts";
import { asRoot } from "./support/debian.ts";
import { outputOf } from "./support/programs.ts";

afterAll(cleanUp);

const resources = { cpu: 1, memory: "1Gi" };
const roomy = aHypervisor("a", { cpu: 1e6, memory: "1Pi" });

/** A file system of its own, which `fill` leaves without a free block. */
async function smallDisk() {
  const path = temporaryFolder();
  await outputOf(...asRoot("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", path));
  onCleanUp(() => outputOf(...asRoot("umount", path)));
  const ballast = join(path, "ballast");
  return {
    path,
    data: join(path, "data"),
    fill: () => expect(() => writeFileSync(ballast, Buffer.alloc(2 ** 24))).toThrow("ENOSPC"),
    free: () => rmSync(ballast),
  };
}

/** Writes until one is refused, and gives the names of those that were not, and the refusal. */
async function untilRefused(write) {
  for (const acknowledged = []; ; ) {
    const name = `n-${acknowledged.length}`;
    const answer = await write(name);
    if (answer.status >= 300) return { acknowledged, refusal: answer };
    acknowledged.push(name);
  }
}

/** Small commits may still fit in blocks that the journal has, so dry runs use those up first. */
const lastingProblemOf = (server) =>
  eventually(async () => {
    await server.call("POST", "/v1/placements", { resources, dryRun: true });
    // Long enough for the server to have tried the disk again.
    await sleep(600);
    return (await server.call("GET", "/readyz")).body.message;
  });

const hypervisors = "/apis/kvm.cloud.sap/v1/hypervisors";

test("a full disk is named, loses nothing acknowledged, and heals by itself", async () => {
  const disk = await smallDisk();
  const server = await startBerth({ data: disk.data });
  await server.apply(roomy, aReservation("slot", { status: { conditions: [] } }));
  await server.place({ id: "before", resources });
  disk.fill();

  const claims = await untilRefused((id) =>
    server.call("POST", "/v1/placements", { id, resources }),
  );
  const hosts = await untilRefused((name) =>
    server.call("POST", hypervisors, aHypervisor(name, { cpu: 0 })),
  );
  for (const [{ status, body }, what] of [
    [claims.refusal, "journal"],
    [hosts.refusal, "store"],
  ]) {
    expect([status, body.message]).toEqual([503, expect.stringMatching(`${what}.*disk is full`)]);
  }
  expect(await lastingProblemOf(server)).toMatch(/journal.*disk is full/);
  expect(await server.explain("before")).toMatchObject({ host: "a" });
  const applied = await server.cli(["apply", "-f", "examples/fleet.yaml"]);
  expect(applied).toMatchObject({ code: 3, stderr: expect.stringContaining("disk is full") });

  const backup = await berth(["backup", join(disk.path, "copy"), "--data", disk.data]);
  expect(backup).toMatchObject({ code: 1, stderr: expect.stringMatching(/full|no space/) });
  expect(existsSync(join(disk.path, "copy"))).toBe(false);
  const elsewhere = await berth(["backup", temporaryFolder(), "--data", disk.data]);
  expect(elsewhere).toMatchObject({ code: 0, stderr: "" });

  disk.free();
  await eventually(() => server.get("/readyz"));
  await server.place({ id: "after", resources });
  await server.apply(aHypervisor("after"));
  await server.stop("SIGKILL");

  const next = await startBerth({ data: disk.data });
  for (const id of ["before", ...claims.acknowledged, "after"]) {
    expect(await next.explain(id)).toMatchObject({ claimIsOpen: true });
  }
  const names = (await next.get(hypervisors)).items.map((it) => it.metadata.name);
  expect(names.sort()).toEqual(["a", "after", ...hosts.acknowledged].sort());
});

test("a server whose log is on the full disk too goes on, and stops cleanly", async () => {
  const disk = await smallDisk();
  const log = join(disk.path, "log");
  const descriptor = openSync(log, "w");
  const child = spawn(
    process.execPath,
    [program, "serve", "--listen", "127.0.0.1:0", "--data", disk.data],
    { env: cleanEnv, stdio: ["ignore", "ignore", descriptor] },
  );
  const exited = once(child, "close");
  onCleanUp(() => child.kill("SIGKILL") && exited);
  const [, url] = await eventually(
    () => /"url":"(.*?)".*"ready"/s.exec(readFileSync(log, "utf8")) ?? false,
  );
  const server = clientOf(url);
  await server.apply(roomy);
  await server.place({ id: "before", resources });
  disk.fill();
  // Uses up the log's last block, so that the next line needs a new one.
  expect(() => writeFileSync(descriptor, Buffer.alloc(2 ** 16))).toThrow("ENOSPC");
  closeSync(descriptor);

  expect(await lastingProblemOf(server)).toMatch(/journal.*disk is full/);
  disk.free();
  await eventually(() => server.get("/readyz"));
  disk.fill();
  child.kill("SIGTERM");
  expect(await exited).toEqual([0, null]);

  disk.free();
  const next = await startBerth({ data: disk.data });
  expect(await next.explain("before")).toMatchObject({ claimIsOpen: true });
});
