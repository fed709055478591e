// Installs what is missing, then compiles. Plain JavaScript, so that it runs on a fresh clone.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

function run(command) {
  // Standard output is left to the program that runs next.
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function isInstalled([folder, { version, optional }]) {
  if (folder === "" || optional) return true;
  const manifest = `${folder}/package.json`;
  return existsSync(manifest) && readJson(manifest).version === version;
}

if (!Object.entries(readJson("package-lock.json").packages).every(isInstalled)) {
  // With scripts, `prepare` would start this build a second time.
  run("npm ci --include=dev --ignore-scripts --no-audit --no-fund");
}
rmSync("dist", { recursive: true, force: true });
run("npm exec --no -- tsc");
run("npm exec --no -- vite build console --logLevel warn");
// Vite lists the licences of the code that it bundles, and not of fonts.
copyFileSync("node_modules/@fontsource-variable/inter/LICENSE", "dist/console/inter-license.txt");
