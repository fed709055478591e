import { cpus, loadavg } from "node:os";
import { cleanUp } from "../test/support/berth.ts";
import { cluster } from "./cluster.ts";
import { consolePart } from "./console.ts";
import { discovery } from "./discovery.ts";
import { inventory } from "./inventory.ts";
import { knowledge } from "./knowledge.ts";
import { memory } from "./memory.ts";
import { moves } from "./moves.ts";
import { novaPass } from "./nova-pass.ts";
import { novaPack, novaRoute } from "./nova-route.ts";
import { placements } from "./placements.ts";
import { harderPods, pods } from "./pods.ts";
import { quality, qualityOfPeers } from "./quality/parts.ts";
import { reservations } from "./reservations.ts";
import { soak } from "./soak.ts";
import { virtualNodes } from "./virtual-nodes.ts";

const parts = new Map([
  ["nova", novaRoute],
  ["nova-pack", novaPack],
  ["placements", placements],
  ["reservations", reservations],
  ["moves", moves],
  ["memory", memory],
  ["discovery", discovery],
  ["inventory", inventory],
  ["knowledge", knowledge],
  ["soak", soak],
  ["cluster", cluster],
  ["nova-pass", novaPass],
  ["pods", pods],
  ["harder-pods", harderPods],
  ["virtual-nodes", virtualNodes],
  ["console", consolePart],
  ["quality", quality],
  ["quality-peers", qualityOfPeers],
]);

const needLab = [
  "cluster",
  "nova-pass",
  "pods",
  "harder-pods",
  "virtual-nodes",
  "console",
  "quality",
  "quality-peers",
];
const named = process.argv.slice(2);
const wanted =
  named.length > 0 ? named : [...parts.keys()].filter((name) => !needLab.includes(name));
const machine = `${cpus().length} × ${cpus()[0]?.model.trim()}`;
console.log(`Node ${process.version} on ${machine}, load ${loadavg()[0]?.toFixed(1)}`);
try {
  for (const name of wanted) {
    const part = parts.get(name);
    if (!part) throw new Error(`there is no part "${name}": choose from ${[...parts.keys()]}`);
    await part();
  }
  if (named.length === 0) {
    console.log(
      `\nLeft out, as they need the lab's programs or files: npm run bench -- ${needLab.join(" ")}`,
    );
  }
} finally {
  await cleanUp();
}
