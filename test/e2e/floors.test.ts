import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cleanUp, root, run, temporaryFolder } from "../support/berth.ts";

afterAll(cleanUp);

const biome = join(root, "node_modules/.bin/biome");

function lint(file: string, text: string) {
  const cwd = temporaryFolder();
  for (const folder of [dirname(file), "console"])
    mkdirSync(join(cwd, folder), { recursive: true });
  writeFileSync(join(cwd, file), text);
  for (const rules of ["biome.json", "console/types-only.grit"])
    copyFileSync(join(root, rules), join(cwd, rules));
  return run(biome, ["lint", "--vcs-enabled=false", file], { cwd });
}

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
  const { code, stderr } = await lint(
    `src/${file}`,
    `import { b } from "${imports}";\n\nexport const a = b;\n`,
  );
  expect({ code, isNamed: stderr.includes("noRestrictedImports") }).toEqual(
    isAllowed ? { code: 0, isNamed: false } : { code: 1, isNamed: true },
  );
});

test.each([
  { file: "api/types.ts", imports: "type { B }", complaint: /^Checked 1 file.*\n$/ },
  { file: "api/types.ts", imports: "{ B }", complaint: /takes only types/ },
  { file: "ui/a.ts", imports: "type { B }", complaint: /noRestrictedImports/ },
])("the console's $file importing $imports from the server gets $complaint", async (row) => {
  const text = `import ${row.imports} from "../../src/core/b.ts";\n\nexport type { B };\n`;
  expect((await lint(`console/${row.file}`, text)).stderr).toMatch(row.complaint);
});
