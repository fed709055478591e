// Adds what is new to the record of the public surface. It never takes a line away.
import { writeFileSync } from "node:fs";
import { cleanUp } from "../support/berth.ts";
import { recorded, recordPathOf, surfaceToday, without } from "./surface.ts";

for (const [topic, today] of Object.entries(await surfaceToday().finally(cleanUp))) {
  const before = recorded(topic);
  const [added, gone] = [without(today, before), without(before, today)];
  writeFileSync(recordPathOf(topic), `${[...before, ...added].sort().join("\n")}\n`);
  if (added.length > 0) console.log(`${topic}: ${added.length} added`);
  for (const line of gone) console.error(`${topic}: promised, and now gone or changed: ${line}`);
  if (gone.length > 0) process.exitCode = 1;
}
