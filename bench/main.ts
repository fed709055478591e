import { cpus, loadavg } from "node:os";
import { cleanUp } from "../test/support/berth.ts";
import { discovery } from "./discovery.ts";
import { memory } from "./memory.ts";
import { novaRoute } from "./nova-route.ts";
import { placements } from "./placements.ts";

const parts = new Map([
  ["nova", novaRoute],
  ["placements", placements],
  ["memory", memory],
  ["discovery", discovery],
]);

const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...parts.keys()];
const machine = `${cpus().length} × ${cpus()[0]?.model.trim()}`;
console.log(`Node ${process.version} on ${machine}, load ${loadavg()[0]?.toFixed(1)}`);
try {
  for (const name of wanted) {
    const part = parts.get(name);
    if (!part) throw new Error(`there is no part "${name}": choose from ${[...parts.keys()]}`);
    await part();
  }
} finally {
  await cleanUp();
}
