import { once } from "node:events";
import { createServer } from "node:http";
import { startServer } from "../../src/app/server.ts";
import { readSettings } from "../../src/app/settings/sources.ts";
import { Tokens } from "../../src/app/tokens.ts";
import { createLog } from "../../src/runtime/log.ts";
import { Metrics } from "../../src/runtime/metrics.ts";
import { clientOf, fileWith, temporaryFolder } from "../support/berth.ts";

type Family = { name: string; type: string; labels: readonly string[] };

/** A scrape shows no label of a family that has no series yet, so this listens to their making. */
async function notingMetrics(work: () => Promise<void>) {
  const families = new Map<string, Family>();
  const { counter, gauge, histogram } = Metrics.prototype;
  for (const [type, make] of Object.entries({ counter, gauge, histogram })) {
    Metrics.prototype[type] = function (family, ...rest) {
      families.set(family.name, { name: family.name, type, labels: family.labels });
      return make.call(this, family, ...rest);
    };
  }
  await work().finally(() => Object.assign(Metrics.prototype, { counter, gauge, histogram }));
  return [...families.values()];
}

/** The routes and metrics of servers that have every feature switched on between them. */
export async function served() {
  // Features are wired before their cloud or cluster has answered, so these need not.
  const outside = createServer((_, response) => response.writeHead(503).end()).listen(
    0,
    "127.0.0.1",
  );
  await once(outside, "listening");
  const url = `http://127.0.0.1:${outside.address().port}`;
  const kubeconfig = {
    "current-context": "it",
    clusters: [{ name: "it", cluster: { server: url } }],
    users: [{ name: "it", user: {} }],
    contexts: [{ name: "it", context: { cluster: "it", user: "it" } }],
  };
  const auth = {
    auth_url: url,
    username: "it",
    password: "none",
    project_id: "it",
    user_domain_id: "it",
  };
  const before = { ...process.env };
  process.env.OS_CLIENT_CONFIG_FILE = fileWith(
    "clouds.yaml",
    JSON.stringify({ clouds: { it: { auth } } }),
  );
  const inCluster = {
    kubeconfig: fileWith("kubeconfig", JSON.stringify(kubeconfig)),
    ...{ cloud: "it", limes: true, allowMoves: true, webhookListen: "127.0.0.1:0" },
  };

  const paths = {};
  const metrics = await notingMetrics(async () => {
    for (const options of [{ shadow: true }, inCluster]) {
      const settings = readSettings(
        { ...options, listen: "127.0.0.1:0", data: temporaryFolder() },
        {},
      );
      const server = await startServer(settings, new Tokens(), createLog("silent"));
      // A replica would pass this call on to its leader.
      if (options !== inCluster)
        Object.assign(paths, (await clientOf(server.url).get("/openapi.json")).paths);
      await server.close();
    }
  }).finally(() => {
    process.env = before;
    outside.close();
  });
  return { paths, metrics };
}
