import { startCluster } from "../test/lab/support/cluster.ts";
import { startPostgres } from "../test/lab/support/postgres.ts";
import { cleanUp } from "../test/support/berth.ts";
import { cpuMsPerCall, median, printTable, repeated, rounded } from "./measure.ts";
import { novaCaller } from "./nova-route.ts";
import { startLoaded, vmsPerHost } from "./servers.ts";

const [hostCount, calls, rounds] = [1000, 500, 7];

async function startOnCluster() {
  const [kubernetes, postgres] = [await startCluster(), await startPostgres()];
  await kubernetes.installCrds("deploy/chart/definitions");
  return startLoaded(hostCount, vmsPerHost, {
    args: ["--kubeconfig", kubernetes.kubeconfig],
    env: { BERTH_JOURNAL: await postgres.createDatabase() },
  });
}

/** Counts Berth's own process alone: embedded, that includes the database's work. */
export async function cluster() {
  const [embedded, leader] = [await startLoaded(hostCount), await startOnCluster()];
  const callEmbedded = novaCaller(embedded.url, hostCount);
  const callLeader = novaCaller(leader.url, hostCount);
  for (const call of [callEmbedded, callLeader]) await repeated(4 * calls, 1, call);
  const pairs = [];
  // Alternating rounds, so that whatever else the machine does falls on both.
  for (let round = 0; round < rounds; round++) {
    const alone = await cpuMsPerCall(embedded, calls, callEmbedded);
    const clustered = await cpuMsPerCall(leader, calls, callLeader);
    pairs.push({ alone: alone.cpuMs, clustered: clustered.cpuMs });
  }
  await cleanUp();
  const ratios = pairs.map((it) => it.clustered / it.alone);
  printTable("The Nova route on Kubernetes and PostgreSQL (goal: at most 1.5 times embedded)", [
    {
      "Offered hosts": hostCount,
      "Embedded, CPU ms": median(pairs.map((it) => it.alone)),
      "Cluster, CPU ms": median(pairs.map((it) => it.clustered)),
      Ratio: median(ratios),
      "Range of the rounds": `${rounded(Math.min(...ratios))} to ${rounded(Math.max(...ratios))}`,
    },
  ]);
}
