import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { berth, cleanUp, startBerth, temporaryFolder } from "../support/berth.ts";
import { aHypervisor, aPipeline } from "../support/resources.ts";

let server;
beforeAll(async () => {
  server = await startBerth();
});
afterAll(cleanUp);

function folderWith(files) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

const clean = `apiVersion: kvm.cloud.sap/v1
kind: Hypervisor
metadata:
  name: a
status:
  capacity:
    cpu: 8
    memory: 8Gi
  effectiveCapacity:
    cpu: 16
    memory: 8Gi
`;

const object = {
  apiVersion: "kvm.cloud.sap/v1",
  kind: "Hypervisor",
  metadata: { name: "a" },
  status: { capacity: { cpu: 8, memory: "8Gi" }, effectiveCapacity: { cpu: 16, memory: "8Gi" } },
};

test("untidy manifests load like the clean one", async () => {
  const files = {
    "bom.yaml": `\uFEFF${clean}`,
    "crlf.yaml": clean.replaceAll("\n", "\r\n"),
    "utf-16.yaml": Buffer.from(`\uFEFF${clean}`, "utf16le"),
    "comments.yml": `# a host\n${clean.replaceAll("\n", " # why\n")}`,
    "anchors.yaml": clean
      .replace("capacity:", "capacity: &size")
      .replace(/memory: 8Gi\n$/, "<<: *size\n"),
    "empty-documents.yaml": `---\n---\n# nothing\n---\n${clean}...\n---\nnull\n---\n`,
    "empty-fields.yaml": clean.replace("name: a", "name: a\n  labels:\nspec:"),
    "bom.json": `\uFEFF${JSON.stringify(object, null, "\t")}`,
    "list.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [object] }),
    "array.json": JSON.stringify([object]),
  };
  await server.cli(["apply", "-f", "-"], { input: clean });
  const folder = folderWith({ ...files, "notes.txt": "not read", "empty.yaml": "" });
  const { code, stdout, stderr } = await server.cli(["apply", "-f", folder]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toBe("hypervisor/a unchanged\n".repeat(Object.keys(files).length));
});

test("text that cannot be read is reported with its file and line", async () => {
  const aliases = Array.from({ length: 9 }, (_, at) => {
    return `k${at + 1}: &k${at + 1} [${`*k${at}, `.repeat(9)}]`;
  });
  const folder = folderWith({
    "aliases.yaml": ["k0: &k0 x", ...aliases].join("\n"),
    "deep.json": `${"[".repeat(5000)}${"]".repeat(5000)}`,
    "deep.yaml": `a: ${"[".repeat(5000)}${"]".repeat(5000)}`,
    "loop.yaml": "a: &a [*a]",
    "pasted-comment.json": `// a host\n${JSON.stringify(object, null, 2)}`,
    "pasted-fence.yaml": `\`\`\`yaml\n${clean}`,
    "pasted-space.yaml": clean.replace("kind: ", "kind:\u00a0"),
    "tabs.yaml": clean.replace("  name", "\tname"),
    "twice.yaml": `${clean}kind: Pipeline\n`,
  });
  const { code, stderr } = await berth(["validate", "-f", "."], { cwd: folder });
  expect(code).toBe(1);
  expect(stderr.trim().split("\n")).toEqual([
    expect.stringMatching(/aliases.yaml:1: .*aliases expand beyond the limit/),
    expect.stringMatching(/deep.json:1: nests deeper/),
    expect.stringMatching(/deep.yaml:1: nests deeper/),
    expect.stringMatching(/loop.yaml:1: nests deeper/),
    expect.stringMatching(/pasted-comment.json:1: a comment starts with #/),
    expect.stringMatching(/pasted-fence.yaml:1: .*Markdown fence/),
    expect.stringMatching(/pasted-space.yaml:2: .*no-break space/),
    expect.stringMatching(/tabs.yaml:4: Tabs/),
    expect.stringMatching(/twice.yaml:12: .*unique/),
  ]);
});

test("validate and apply report the same problems, and nothing is written", async () => {
  const input = `${clean.replace("name: a", "name: good")}---
apiVersion: cortex.cloud/v1alpha1
kind: Pipeline
metadata: { name: p }
spec:
  schedulingDomain: nova
  type: filter-weigher
  filters:
    - name: filter_corect_az
  weighers:
    - name: best_fit
      multiplier: high
`;
  const validated = await berth(["validate", "-f", "-", "-o", "json"], { input });
  const applied = await server.cli(["apply", "-f", "-", "-o", "json"], { input });
  expect([validated.code, applied.code]).toEqual([1, 1]);
  const { problems } = JSON.parse(validated.stdout);
  expect(problems).toMatchObject([
    { line: 23, object: "pipeline/p", path: "spec.weighers[0].multiplier" },
    { line: 20, message: expect.stringContaining('did you mean "filter_correct_az"?') },
  ]);
  expect(JSON.parse(applied.stdout)).toEqual({ items: [], problems, warnings: [] });
  expect(applied.stderr).toContain("standard input:20: pipeline/p: spec.filters[0].name:");
  expect(applied.stderr).toContain("2 problems; nothing was applied");
  expect((await server.cli(["get", "hv", "good"])).code).toBe(1);
});

test("a fault in the last of several batches stops the first too", async () => {
  const bulky = (name) => aPipeline(name, { description: "x".repeat(600_000) });
  const input = JSON.stringify([bulky("first"), bulky("second"), aHypervisor("Capital")]);
  expect((await server.cli(["apply", "-f", "-"], { input })).code).toBe(1);
  expect((await server.get("/apis/cortex.cloud/v1alpha1/pipelines")).items).toEqual([]);
});

test("--only picks from a chart that also holds other kinds", async () => {
  const input = JSON.stringify([{ apiVersion: "apps/v1", kind: "Deployment" }, aPipeline("mine")]);
  const only = await server.cli(["apply", "-f", "-", "--only", "pipeline/mine", "--dry-run"], {
    input,
  });
  expect(only).toMatchObject({ code: 0, stdout: "pipeline/mine created (dry run)\n" });
});

test("what get prints applies as it is", async () => {
  const labelled = aHypervisor("printed", { zone: "no" });
  await server.apply(labelled);
  const { stdout } = await server.cli([
    "get",
    "hv",
    "-l",
    "topology.kubernetes.io/zone=no",
    "-o",
    "yaml",
  ]);
  const again = await server.cli(["apply", "-f", "-"], { input: stdout });
  expect(again).toEqual({ code: 0, stdout: "hypervisor/printed unchanged\n", stderr: "" });
});
