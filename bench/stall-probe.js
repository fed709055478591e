// Preloaded beside probe.js: reports the longest time for which the event loop did not turn.
import { readFileSync } from "node:fs";

/** Of this thread, so that time which the system gave to other processes does not count. */
const cpuMs = () => Number.parseInt(readFileSync("/proc/thread-self/schedstat", "utf8"), 10) / 1e6;

let last = cpuMs();
let longestMs = 0;
let serial = 0;
setInterval(() => {
  const now = cpuMs();
  longestMs = Math.max(longestMs, now - last);
  last = now;
}, 1).unref();
process.on("SIGUSR2", () => {
  console.log(`stall ${++serial} ${longestMs}`);
  longestMs = 0;
});
