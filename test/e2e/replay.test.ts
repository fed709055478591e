import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { hostReportOf } from "../../src/core/domains/vms/host-report.ts";
import { readHosts } from "../../src/features/what-if/replay/files/hosts-file.ts";
import { readWorkloads } from "../../src/features/what-if/replay/files/workloads-file.ts";
import {
  berth,
  cleanUp,
  clientOf,
  eventually,
  fileWith,
  launch,
  program,
  startBerth,
  temporaryFolder,
} from "../support/berth.ts";
import { aHypervisor } from "../support/resources.ts";

afterAll(cleanUp);

const example = "--hosts examples/replay/hosts.csv --workloads examples/replay/workloads.csv";
const replay = (...args) => berth(["replay", ...example.split(" "), ...args]);
const read = (file) => readFileSync(file, "utf8");

test("compares built-in pipelines with one's own, and writes placements and a report", async () => {
  const [placements, report] = ["p.csv", "r.html"].map((it) => join(temporaryFolder(), it));
  const { code, stdout, stderr } = await replay(
    ...["-f", "examples/plugins", "--plugin", "examples/plugins/site-rules.mjs"],
    ...["pack", "spread", "site"].flatMap((name) => ["--pipeline", name]),
    ...["--placements", placements, "--report", report, "-o", "json"],
  );
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  const [pack, spread, site] = JSON.parse(stdout).runs;
  expect(pack).toMatchObject({ pipeline: "pack", placed: 100, refused: 0 });
  expect(pack.meanHostsUsed).toBeLessThan(spread.meanHostsUsed);
  expect(pack.memoryAllocatedPct).toBeGreaterThan(spread.memoryAllocatedPct);
  expect(site.firstRefusal.reasons).toContainEqual(expect.objectContaining({ step: "max_vms" }));
  const lines = read(placements).trimEnd().split("\n");
  expect([lines[0], lines.length]).toEqual(["id,host,cells,pipeline", 301]);
  expect(lines.filter((line) => line.endsWith(",,,site"))).toHaveLength(site.refused);
  expect(read(report)).toMatch(/<svg.*<title>site<\/title>/s);
});

test("reads UTF-16 and standard input, overcommits on request, and guards names", async () => {
  const hosts = fileWith(
    "h.csv",
    Buffer.from("\ufeffName\tCPU\tRAM\tCells\r\n@h\t2\t8Gi\t2", "utf16le"),
  );
  const placements = join(temporaryFolder(), "p.csv");
  const flags = ["--overcommit", "cpu=2", "--until-refused", "--placements", placements];
  const input = "id;cpu;memory;cells\n=1+1;2;1Gi;2\nb;2;1Gi\nc;1;1Gi\nd;1;1Gi";
  const { stdout } = await berth(["replay", "--hosts", hosts, "--workloads", "-", ...flags], {
    input,
  });
  expect(stdout).toMatch(/^pack +2 +1 .* 2\.00× CPU, 0\.25× memory\n\npack first refused c\. /m);
  expect(read(placements)).toBe("id,host,cells\n'=1+1,'@h,0|1\nb,'@h,\nc,,\n");
});

test.each([
  [["--pipeline", "pak"], 1, 'unknown pipeline "pak"; did you mean "pack"?'],
  [["-f", "examples/plugins"], 1, /pipeline\.yaml:\d+: .*unknown filter "max_vms"/],
  [["--overcommit", "cpu=0.5"], 2, "--overcommit cpu: must be at least 1"],
  [["--placements", "./examples/replay/hosts.csv"], 2, "--hosts and --placements name the same"],
])("refuses %j", async (args, code, message) => {
  const result = await replay(...args);
  expect(result).toMatchObject({ code, stdout: "" });
  expect(result.stderr).toMatch(message);
});

test("what the demo exports is its fleet, and replays", async () => {
  const demo = launch(process.execPath, [program, "demo", "--listen", "127.0.0.1:0"]);
  const [, url] = await demo.lineMatching(/^Serving on (\S+)\. /);
  const server = clientOf(url);
  const { items } = await server.get("/v1/hosts?detail=true");

  const [hosts, workloads] = ["h.csv", "w.csv"].map((it) => join(temporaryFolder(), it));
  const files = ["--hosts", hosts, "--workloads", workloads, "-o", "json"];
  const exported = await server.cli(["export", ...files]);
  const running = items.flatMap((host) => host.workloads);
  expect(exported.stderr).toBe("");
  expect(JSON.parse(exported.stdout)).toMatchObject({ hosts: 300, workloads: running.length });

  const size = ({ cpu, memory }) => ({ cpu, memory });
  const room = ({ name, zone, capacity, cells }) => [name, zone, size(capacity), cells.length];
  const rebuilt = readHosts({ file: hosts, text: read(hosts) }).hosts.map((host) => {
    const [spec, status] = [{ overcommit: host.overcommit }, { capacity: host.size }];
    return { ...host, capacity: hostReportOf({ metadata: host, spec, status }).capacity };
  });
  expect(rebuilt.map(room)).toEqual(items.map(room));
  const { vms } = readWorkloads({ file: workloads, text: read(workloads) });
  expect(new Map(vms.map((vm) => [vm.id, size(vm.size)]))).toEqual(
    new Map(running.map((vm) => [vm.id, size(vm.resources)])),
  );
  await demo.stop();

  const replayed = await berth(["replay", ...files]);
  expect(replayed.stderr).toBe("");
  const [run] = JSON.parse(replayed.stdout).runs;
  expect(run).toMatchObject({ placed: running.length, refused: 0 });
  expect(run.peakHostsUsed).toBeLessThan(300);
});

test("an export keeps odd names, groups and GPUs, and says what it leaves out", async () => {
  const server = await startBerth();
  const capacity = { cpu: 6, pcpu: 2, memory: "32Gi", "example.com/gpu": 2 };
  const host = (instances) =>
    aHypervisor("a", { spec: { overcommit: { memory: 1.5 } }, status: { capacity, instances } });
  await server.apply(host([]), { ...aHypervisor("blank"), status: {} });
  const [id, group] = ['=odd, "one"', { id: "web", policy: "anti-affinity", maxPerHost: 2 }];
  const resources = { cpu: 4, memory: "16Gi", "example.com/gpu": 1 };
  await server.place({ id, resources, group });
  await server.apply(host([{ id, resources }, { id: "sizeless" }]));
  await eventually(async () => (await server.get("/v1/hosts/a")).workloadCount === 2);

  const [hosts, workloads] = ["h.csv", "w.csv"].map((it) => join(temporaryFolder(), it));
  const { stderr } = await server.cli(["export", "--hosts", hosts, "--workloads", workloads]);
  expect(stderr).toMatch(/left out 1 host with no figures\n.*left out 1 VM with no reported size/);
  expect(read(hosts).split("\n").slice(1)).toEqual(["a,8,32Gi,,,az-a,1,1.5,example.com/gpu=2", ""]);
  expect(readWorkloads({ file: workloads, text: read(workloads) }).vms).toMatchObject([
    { id, group, zone: "az-a", size: { cpu: 4, "example.com/gpu": 1 } },
  ]);
});
