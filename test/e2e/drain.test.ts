import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import {
  cleanUp,
  eventually,
  launch,
  program,
  startBerth,
  temporaryFolder,
} from "../support/berth.ts";
import { aHostWith, aMaintenance, maintenances, withMaintenance } from "../support/maintenance.ts";
import { startMigratingDouble, startMoving } from "../support/moves.ts";

afterAll(cleanUp);

describe("a preview", () => {
  let berth;
  const preview = async (body) => (await berth.call("POST", "/v1/drain", body)).body;
  const routesOf = ({ moves }) =>
    moves.map(({ workload, from, to }) => `${workload} ${from}>${to}`);
  beforeAll(async () => {
    berth = await startBerth();
    const fleet = { a: { v: 6 }, b: { w: 6 }, c: { x: 1 }, d: { y: 1 } };
    await berth.apply(
      ...Object.entries(fleet).map(([name, vms]) => aHostWith(name, vms)),
      aHostWith("lonely", { z: 1 }, { zone: "az-b" }),
      aHostWith("taken", {}, { zone: "az-c" }),
      aMaintenance("taken"),
    );
  });

  test("says where each VM would go, and holds nothing", async () => {
    const { code, stdout } = await berth.cli(["drain", "a", "--dry-run", "-o", "json"]);
    expect([code, JSON.parse(stdout)]).toMatchObject([
      0,
      { feasible: true, moves: [{ workload: "v", from: "a", to: "c" }], blockers: [] },
    ]);
    const { hosts } = await berth.place({
      resources: { cpu: 9, memory: "9Gi" },
      dryRun: true,
      zone: "az-a",
    });
    expect(hosts).toEqual(["c", "d"]);
  });

  test("empties hosts together if they fit so, and else in turn", async () => {
    const together = await preview({ hosts: ["a", "c"] });
    expect([together.inTurn, routesOf(together)]).toEqual([false, ["v a>d", "x c>b"]]);
    const inTurn = await preview({ selector: "topology.kubernetes.io/zone=az-a" });
    expect(inTurn).toMatchObject({ feasible: true, inTurn: true, hosts: ["a", "b", "c", "d"] });
    expect(routesOf(inTurn).slice(0, 3)).toEqual(["v a>c", "w b>a", "v c>b"]);
  });

  test("names a host or a selector that matches nothing, and what Berth would not do", async () => {
    expect((await preview({ hosts: ["lonley"] })).message).toContain('did you mean "lonely"');
    expect((await preview({ selector: "rack=9" })).message).toContain("no host has these labels");
    expect((await preview(undefined)).message).toContain("give either hosts or a selector");
    expect((await preview({ hosts: ["a"] })).warnings).toEqual([
      expect.stringContaining("--cloud"),
    ]);
  });

  test.for([
    [["lonely", "--yes"], 1, /z +lonely +1 cpu, 1Gi memory fit nowhere.*Nothing was done/s],
    [["a"], 2, /give --yes/],
    [["taken", "--cancel"], 1, /tests.example.com's request.*berth delete nm taken/],
  ])("%j requests nothing", async ([args, code, pattern]) => {
    const result = await berth.cli(["drain", ...args]);
    expect([result.code, result.stdout + result.stderr]).toEqual([
      code,
      expect.stringMatching(pattern),
    ]);
    expect((await berth.get(maintenances)).items).toHaveLength(1);
  });

  test("without --yes, only a yes at the terminal makes the request", async () => {
    const env = { NODE_OPTIONS: "--import=data:text/javascript,process.stdin.isTTY=true" };
    const answer = (input) => berth.cli(["drain", "d", "--no-wait"], { env, input });
    // The last is Ctrl-D.
    for (const { code, stderr } of await Promise.all(["no\n", "\n", ""].map(answer))) {
      expect([code, stderr]).toEqual([1, "Drain d? [y/N] error: nothing was done\n"]);
    }
    expect((await berth.get(maintenances)).items).toHaveLength(1);
    expect((await answer(" Y\n")).code).toBe(0);
    expect((await berth.get(maintenances)).items).toHaveLength(2);
  });
});

async function startCloud() {
  const double = await startMigratingDouble("a", "b", "c");
  const servers = Object.values(double.hosts).map((host) => double.state.addServer(host));
  const berth = withMaintenance(await startMoving(double));
  const folder = temporaryFolder();
  const start = (...args) =>
    launch(process.execPath, [program, "drain", ...args, "--yes", "--server", berth.url], {
      cwd: folder,
    });
  const states = () => Object.values(double.hosts).map(({ status }) => status);
  return { double, servers, berth, start, states, file: (name) => join(folder, name) };
}

test.concurrent("a campaign patches each empty host, and waits for its service", async () => {
  const { double, servers, start, states, file } = await startCloud();
  const { a } = double.hosts;
  a.updated_at = "before";
  const wait = 'until [ -e "go-$BERTH_HOST" ]; do sleep 0.05; done';
  const campaign = start("a", "b", "--exec", `echo "$BERTH_HOST" >> patched; ${wait}`);
  await eventually(() => existsSync(file("patched")), 90_000);
  expect([servers[0].host.name, states()]).toEqual(["c", ["disabled", "enabled", "enabled"]]);
  a.state = "down";
  for (const name of ["go-a", "go-b"]) writeFileSync(file(name), "");
  await campaign.lineMatching(/^a: waiting: its compute service is down/);
  a.state = "up";
  await campaign.lineMatching(/^a: waiting: its compute service has not reported yet/);
  expect(readFileSync(file("patched"), "utf8")).toBe("a\n");
  a.updated_at = "after";
  await campaign.lineMatching(/^Done, and open again: 2 hosts/);
  expect(await eventually(() => campaign.child.exitCode ?? undefined)).toBe(0);
  expect([servers[1].host.name, states()]).toEqual(["a", ["enabled", "enabled", "enabled"]]);
});

test.concurrent("a failure halts a campaign, which can be taken up again", async () => {
  const { servers, berth, states } = await startCloud();
  const { code, stdout } = await berth.cli(["drain", "a", "b", "--yes", "--exec", "exit 7"]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/exited with 7.*Called off: b/s)]);
  await berth.reaches("drain-a", "RequestorFailed", /exited with 7/);
  expect([servers[1].host.name, states()]).toEqual(["b", ["disabled", "enabled", "enabled"]]);
  expect((await berth.cli(["drain", "a", "--yes", "--exec", "true"])).code).toBe(0);
  expect(states()).toEqual(["enabled", "enabled", "enabled"]);
});

test.concurrent("Ctrl-C stops only the watching, and --cancel the drain", async () => {
  const { double, servers, berth, start, states } = await startCloud();
  const stop = double.stopBefore(servers[1], "moved");
  const watcher = start("b");
  await watcher.lineMatching(/is moving to/);
  expect(await watcher.stop("SIGINT")).toBe(1);
  expect(watcher.lines.join("\n")).toMatch(/goes on draining.*berth drain b --cancel/s);
  expect((await berth.cli(["drain", "b", "--end"])).stderr).toContain("is empty yet");
  expect((await berth.cli(["drain", "b", "--cancel"])).stdout).toContain(
    `finish: ${servers[1].id}`,
  );
  expect(states()).toEqual(["enabled", "enabled", "enabled"]);
  stop.release();
});
