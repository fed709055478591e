import { readdirSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import {
  berth,
  cleanUp,
  eventually,
  launch,
  program,
  run,
  startBerth,
  temporaryFolder,
} from "../support/berth.ts";

afterAll(cleanUp);

test("the demo explains a success and a refusal, and its commands run as pasted", async () => {
  const scratch = temporaryFolder();
  const demo = launch(process.execPath, [program, "demo", "--listen", "127.0.0.1:0"], {
    env: { TMPDIR: scratch },
  });
  const [, url] = await demo.lineMatching(/^Serving on (\S+)\. /);
  const story = demo.lines.join("\n");
  expect(story).toMatch(/explain database\n\nPlaced database on b-(small|large).*Ranking/s);
  expect(story).toMatch(/explain giant\n\nRefused giant: not now.*Nearest misses.*short by/s);
  expect(story).toMatch(/64Gi of (\S+) for the project payroll.*\nPlaced payslips on \1\n/);
  const commands = demo.lines.filter((line) => line.endsWith(`--server ${url}`));
  expect(commands.length).toBeGreaterThan(3);
  for (const command of commands) {
    const result = await run("sh", ["-c", command], { cwd: temporaryFolder() });
    expect(result, command).toMatchObject({ code: 0, stderr: "" });
  }
  expect(await demo.stop("SIGINT")).toBe(0);
  expect(readdirSync(scratch)).toEqual([]);
});

test("each command's help has examples, and those for a client run on examples/", async () => {
  const server = await startBerth();
  await server.cli(["apply", "-f", "examples"]);
  await server.place({ id: "web-1", resources: { cpu: 1, memory: "1Gi" } });
  const { stdout } = await berth(["--help"]);
  const names = [...stdout.matchAll(/^ {2}([\w-]+) \[options\]/gm)].map(([, name]) => name);
  const helps = await Promise.all(names.map((name) => berth([name, "--help"])));
  expect(names).toContain("place");
  for (const [at, name] of names.entries()) {
    const [usage, examples] = helps[at].stdout.split("\nExample:\n");
    expect(usage).toContain("--output");
    expect(examples).toContain(`  berth ${name}`);
    const isClient = usage.includes("--server <url>") || ["validate", "replay"].includes(name);
    // These write files or need a libvirt daemon, a cloud or a Prometheus, and have their own tests.
    if (!isClient || ["export", "agent", "rows", "features"].includes(name)) continue;
    for (const example of examples.trim().split("\n")) {
      const args = example.trim().split(" ").slice(1);
      const result = await berth(args, { env: { BERTH_SERVER: server.url } });
      expect(result, example).toMatchObject({ code: 0, stderr: "" });
    }
  }
});

test("the example requests, reservation and plugin do what their comments say", async () => {
  const plugin = ["--plugin", "examples/plugins/site-rules.mjs"];
  expect((await berth(["validate", "-f", "examples/plugins", ...plugin])).code).toBe(0);
  const server = await startBerth({ args: plugin });
  await server.cli(["apply", "-f", "examples", "-f", "examples/plugins"]);
  await eventually(async () => {
    const { stdout } = await server.cli(["get", "reservations"]);
    return expect(stdout).toMatch(/research-memory .* 32Gi .* True.*shop-1 .* node-2 .* True/s);
  });
  for (const [file, hosts] of [
    ["placement.yaml", ["node-3"]],
    ["nova.json", ["node-2", "node-1"]],
  ]) {
    const { stdout } = await server.cli(["place", "-f", `examples/requests/${file}`, "-o", "json"]);
    expect(JSON.parse(stdout).hosts).toEqual(hosts);
  }
  const resources = { cpu: 8, memory: "32Gi" };
  await server.place({ id: "owner", resources, project: "shop" });
  expect((await server.explain("owner")).claim).toMatchObject({
    host: "node-2",
    slots: ["shop-1"],
  });
  const site = (id) => server.place({ id, resources, zone: "az-a", pipeline: "site" });
  expect((await site("green")).hosts).toEqual(["node-2", "node-1"]);
  expect((await site("other")).hosts).toEqual(["node-1"]);
  expect((await server.explain("other")).explanation.reasons).toContainEqual(
    expect.objectContaining({ step: "max_vms", example: "has 2 VMs, and the limit is 2" }),
  );
});
