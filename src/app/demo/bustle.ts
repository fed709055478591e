import { once } from "node:events";
import type { Server } from "../server.ts";
import { runPatching } from "./patching.ts";
import { patchedZone } from "./scenery.ts";
import type { SimulatedCloud } from "./simulated-cloud.ts";
import { runTraffic } from "./traffic.ts";

/** The cloud comes to life when the console is opened. Until then, commands find it unchanged. */
export async function bustle(server: Server, cloud: SimulatedCloud, signal: AbortSignal) {
  await Promise.race([server.visited, once(signal, "abort")]);
  const hosts = cloud.fleet
    .filter(
      ({ zone, model, maintenance }) =>
        zone === patchedZone && model.name === "large" && !maintenance,
    )
    .map(({ name }) => name);
  await Promise.all([runTraffic(server, cloud, signal), runPatching(server.store, hosts, signal)]);
}
