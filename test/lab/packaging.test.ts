import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, clientOf, launch, onCleanUp, root, temporaryFolder } from "../support/berth.ts";
import { outputOf } from "./support/programs.ts";

const slow = 600_000;
afterAll(cleanUp, slow);

const anyPort = ["--listen", "127.0.0.1:0"];

/** Builds happen here, as one in the checkout would pull `dist` from under the other tests. */
const clone = temporaryFolder();

/** What `npm run` sets for this test would lead another npm back to the checkout. */
const env = {
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) =>
        /^npm_(package|lifecycle|command|config_(local_|global_)?prefix)/.test(name),
      )
      .map((name) => [name, undefined]),
  ),
  PATH: process.env.PATH.split(":")
    .filter((it) => !it.includes("node_modules"))
    .join(":"),
  ...{ npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" },
};
const sh = (line: string, cwd: string, more = {}) =>
  outputOf("sh", ["-c", line], { cwd, env: { ...env, ...more } });

beforeAll(async () => {
  const filter = (path) => ![".git", ".lab", "node_modules", "dist"].includes(basename(path));
  cpSync(root, clone, { recursive: true, filter });
  const author = "-c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false";
  await sh(`git init -q && git add -A && git ${author} commit -qm Test`, clone);
});

async function expectDemo(line: string, cwd: string) {
  // In a group of its own, which is signalled as Ctrl-C would.
  const demo = launch("setsid", ["sh", "-c", `${line} ${anyPort.join(" ")}`], { cwd, env });
  const stop = () => process.kill(-demo.child.pid, "SIGINT") && demo.stop("SIGINT");
  let isRunning = true;
  onCleanUp(() => isRunning && demo.child.exitCode === null && stop());
  const [, url] = await demo.lineMatching(/^Serving on (\S+)\. /, slow);
  const server = clientOf(url);
  const files = [...(await server.get("/")).matchAll(/"(\/console\/assets\/[^"]+)"/g)];
  expect(files.map(([, path]) => path)).toContainEqual(expect.stringMatching(/\.js$/));
  for (const [, path] of files) expect((await server.get(path)).length).toBeGreaterThan(100);
  expect((await server.place({ resources: { cpu: 2, memory: "4Gi" } })).hosts).not.toEqual([]);
  isRunning = false;
  await stop();
}

/** The example plugin imports the library, and its Pipeline is valid only with it. */
async function expectPlugin(berth: string, cwd: string) {
  cpSync(join(root, "examples/plugins"), join(cwd, "plugins"), { recursive: true });
  const report = await sh(
    `${berth} validate -f plugins --plugin plugins/site-rules.mjs -o json`,
    cwd,
  );
  expect(JSON.parse(report)).toMatchObject({ valid: true, warnings: [] });
}

test("in a fresh clone npm start serves the demo, and npm link gives berth", {
  timeout: slow,
}, async () => {
  await expectDemo("npm start --", clone);
  const prefix = temporaryFolder();
  await sh("npm link", clone, { npm_config_prefix: prefix });
  expect(await sh(`${prefix}/bin/berth --version`, prefix)).toMatch(/^\d+\.\d+\.\d+/);
});

test("the tarball holds only the product, and runs installed globally", {
  timeout: slow,
}, async () => {
  const [prefix, elsewhere] = [temporaryFolder(), temporaryFolder()];
  const [{ filename, files }] = JSON.parse(await sh("npm pack --json", clone));
  const wanted = /^(package\.json|README\.md|LICENSE|(bin|deploy|dist|docs|examples)\/.*)$/;
  const junk = /\.test\.|\.map$|\.tsbuildinfo$|(?<!\.d)\.tsx?$|\.db$|\/\./;
  const paths = files.map(({ path }) => path);
  expect(paths.filter((path) => !wanted.test(path) || junk.test(path))).toEqual([]);

  await sh(`npm install --global --prefix ${prefix} ${join(clone, filename)}`, elsewhere);
  await expectDemo(`${prefix}/bin/berth demo`, elsewhere);
  await expectPlugin(`${prefix}/bin/berth`, elsewhere);
});

test("another project installs it from git, runs it, and imports it with its types", {
  timeout: slow,
}, async () => {
  const project = temporaryFolder();
  writeFileSync(join(project, "package.json"), '{"private": true, "type": "module"}');
  await sh(`npm install git+file://${clone}`, project);
  await expectDemo("node_modules/.bin/berth demo", project);
  await expectPlugin("node_modules/.bin/berth", project);

  writeFileSync(
    join(project, "rule.ts"),
    `import { defineFilter, type Host, never, pass, z } from "berth-scheduler";
     const rule = defineFilter({
       name: "in_zone",
       params: z.strictObject({ zone: z.string() }),
       prepare: ({ zone }) => (host: Host) => (host.zone === zone ? pass : never("elsewhere")),
     });
     console.log(rule.name);`,
  );
  const tsc = `${root}/node_modules/.bin/tsc --strict --skipLibCheck --module nodenext rule.ts`;
  expect(await sh(`${tsc} 1>&2 && node rule.js`, project)).toBe("in_zone\n");
});

test("the files that the Dockerfile copies are enough to build the server and the console", {
  timeout: slow,
}, async () => {
  const [stage] = readFileSync(join(root, "Dockerfile"), "utf8").split(/\n\nFROM /);
  const allowed = readFileSync(join(root, ".dockerignore"), "utf8").split("\n");
  const folder = temporaryFolder();
  for (const [, sources] of stage.matchAll(/^COPY (.*) \S+$/gm)) {
    for (const source of sources.split(" ")) {
      expect(allowed).toContain(`!${source}`);
      cpSync(join(clone, source), join(folder, source), { recursive: true });
    }
  }
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  expect(stage).toContain("RUN npm run build");
  await sh("npm run build && test -s dist/console/index.html -a -s dist/app/main.js", folder);
});
