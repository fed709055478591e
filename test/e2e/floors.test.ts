import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cleanUp, root, run, temporaryFolder } from "../support/berth.ts";

afterAll(cleanUp);

test.each([
  { file: "core/engine/a.ts", imports: "../../adapters/store/b.ts", isAllowed: false },
  { file: "core/a.ts", imports: "node:fs", isAllowed: false },
  { file: "adapters/store/a.ts", imports: "../../runtime/b.ts", isAllowed: false },
  { file: "runtime/a.ts", imports: "../features/placement/b.ts", isAllowed: false },
  { file: "features/placement/a.ts", imports: "../admission/b.ts", isAllowed: false },
  { file: "features/placement/a.ts", imports: "../../app/b.ts", isAllowed: false },
  { file: "features/placement/a.ts", imports: "../../runtime/http/b.ts", isAllowed: true },
  { file: "features/placement/a.ts", imports: "./b.ts", isAllowed: true },
])("the linter lets $file import $imports: $isAllowed", async ({ file, imports, isAllowed }) => {
  const cwd = temporaryFolder();
  const path = join(cwd, "src", file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `import { b } from "${imports}";\n\nexport const a = b;\n`);
  copyFileSync(join(root, "biome.json"), join(cwd, "biome.json"));
  const biome = join(root, "node_modules/.bin/biome");
  const { code, stderr } = await run(biome, ["lint", "--vcs-enabled=false", "src"], { cwd });
  expect({ code, isNamed: stderr.includes("noRestrictedImports") }).toEqual(
    isAllowed ? { code: 0, isNamed: false } : { code: 1, isNamed: true },
  );
});
