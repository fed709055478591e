import { parseArgs } from "node:util";
import { simulate } from "./simulate.ts";

const usage = "usage: npm run simulate -- --seed N | --seeds A-B";

function readSeeds() {
  try {
    const text = { type: "string" } as const;
    const { seed, seeds } = parseArgs({ options: { seed: text, seeds: text } }).values;
    const [, first, last = first] = (seeds ? /^(\d+)-(\d+)$/ : /^(\d+)$/).exec(seeds ?? seed) ?? [];
    if (Number(first) <= Number(last) && !(seed && seeds)) {
      return { first: Number(first), last: Number(last), isLogged: !seeds };
    }
  } catch (error) {
    console.error(error.message);
  }
  console.error(usage);
  return process.exit(2);
}

const { first, last, isLogged } = readSeeds();
const seedsWith = new Map<string, number>();
let [failures, allSteps, allMs] = [0, 0, 0];
for (let seed = first; seed <= last; seed++) {
  const lines: string[] = [];
  const run = await simulate(seed, isLogged ? { onLine: (line) => lines.push(line) } : {});
  if (isLogged) console.log(lines.join("\n"));
  for (const event of run.counts.keys()) seedsWith.set(event, (seedsWith.get(event) ?? 0) + 1);
  allSteps += run.steps;
  allMs += run.virtualMs;
  if (run.violation) {
    failures++;
    console.log(`seed ${seed}: ${run.violation.rule}: ${run.violation.detail}`);
  }
  const count = seed - first + 1;
  if (count % 100 === 0) console.error(`${count} seeds, ${failures} failed`);
}

if (!isLogged) {
  console.log("\nSeeds in which each event happened:");
  for (const [event, count] of [...seedsWith].sort()) console.log(`${count}`.padStart(7), event);
}
const { user, system } = process.cpuUsage();
const cost = `${allSteps} steps, ${(allMs / 3_600_000).toFixed(1)} virtual hours, ${((user + system) / 1e6).toFixed(0)} CPU s`;
console.log(`\n${failures} of ${last - first + 1} seeds failed (${cost})`);
if (failures > 0 && !isLogged) console.log("To replay one: npm run simulate -- --seed N");
process.exitCode = failures > 0 ? 1 : 0;
