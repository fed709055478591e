import { cleanUp, startBerth } from "../test/support/berth.ts";
import { printTable, probed, repeated, usageOf } from "./measure.ts";
import { novaCaller } from "./nova-route.ts";
import { startLoaded, whileUpdating } from "./servers.ts";

const hostCount = 10_000;

export async function memory() {
  const berth = await startLoaded(hostCount);
  const loaded = await usageOf(berth);
  await whileUpdating({ url: berth.url, hostCount, perSecond: 100 }, () =>
    repeated(1000, 8, novaCaller(berth.url, hostCount)),
  );
  const busy = await usageOf(berth);
  await berth.stop();
  const restarted = await usageOf(await startBerth({ data: berth.data, env: probed }));
  printTable("Memory at 10,000 hosts with 200,000 VMs", [
    { When: "Loaded through the API", "RSS, MB": loaded.rssMb, "Goal, MB": 600 },
    { When: "Loaded by a restart", "RSS, MB": restarted.rssMb, "Goal, MB": 600 },
    { When: "Peak under load", "RSS, MB": busy.peakMb, "Goal, MB": 800 },
  ]);
  await cleanUp();
}
