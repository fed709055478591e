import { cpSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cleanUp, launch, program, root, run, temporaryFolder } from "../support/berth.ts";
import { allIn, textOf } from "./pages.ts";

afterAll(cleanUp);

const [quickStart] = textOf("README.md").split("\n## ");
const lines = allIn(quickStart, /^```sh\n(.*?)^```/gms).flatMap((it) => it.trim().split("\n"));

test("the quick start's berth commands run as they are written", async () => {
  const [bin, cwd] = [temporaryFolder(), temporaryFolder()];
  symlinkSync(program, join(bin, "berth"));
  cpSync(join(root, "examples"), join(cwd, "examples"), { recursive: true });
  // The variables only keep it off port 8080, which may be somebody's.
  const env = { PATH: bin + delimiter + process.env.PATH, BERTH_LISTEN: "127.0.0.1:0" };

  const [serve, ...clients] = lines.filter((line) => line.startsWith("berth "));
  const server = launch("sh", ["-c", `exec ${serve}`], { cwd, env });
  const [, url] = await server.lineMatching(/"url":"([^"]+)"/);
  await server.lineMatching(/"msg":"ready"/);
  expect(clients.length).toBeGreaterThan(2);
  for (const line of clients) {
    const result = await run("sh", ["-c", line], { cwd, env: { ...env, BERTH_SERVER: url } });
    expect(result, line).toMatchObject({
      code: 0,
      stderr: "",
      stdout: expect.stringMatching(/\w/),
    });
  }
});

test("its other commands are those that CI runs", () => {
  const elsewhere = textOf(".ci/run") + textOf("test/lab/packaging.test.ts");
  for (const line of lines.filter((it) => !it.startsWith("berth "))) {
    expect(elsewhere).toContain(line.split("#")[0].trim());
  }
});
