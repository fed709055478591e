import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { flags, settingsSchema } from "./settings.ts";

const manual = readFileSync(new URL("../../docs/operating.md", import.meta.url), "utf8");

test.each(Object.entries(settingsSchema.shape))(
  "the manual lists the setting %s",
  (key, schema) => {
    const [flag] = flags.get(schema).flag.split(" ");
    const row = manual.split("\n").find((line) => line.includes(`\`${key}\``) && line[0] === "|");
    expect(row).toContain(`\`${flag}\``);
  },
);
