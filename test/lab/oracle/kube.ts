import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onCleanUp } from "../../support/berth.ts";
import type { Cluster } from "../support/cluster.ts";
import { startKubeScheduler } from "../support/control-plane.ts";

/**
 * An extender, through which kube-scheduler tells all that it thinks and changes nothing: it is
 * shown the nodes that passed every filter, then the chosen one, and refuses to bind.
 */
async function startWitness() {
  const feasible = new Map<string, string[]>();
  /** In the order of the decisions. */
  const chosen = new Map<string, string>();
  const verbs = {
    "/filter"({ Pod: { metadata }, NodeNames }) {
      // A control or a second attempt gets no further, so it never takes room, even for a moment.
      const isOver = feasible.has(metadata.name) || metadata.name.endsWith("-control");
      if (!feasible.has(metadata.name)) feasible.set(metadata.name, NodeNames.toSorted());
      return { NodeNames: isOver ? [] : NodeNames };
    },
    "/bind"({ PodName, Node }) {
      chosen.set(PodName, Node);
      return { Error: "only asking" };
    },
  };
  const server = createServer(async (request, response) => {
    response.end(JSON.stringify(verbs[request.url](await json(request))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close().closeAllConnections());
  return { feasible, chosen, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** kube-scheduler with its default filters and scores, but no preemption and no writes to volumes. */
export async function startOracle(cluster: Cluster) {
  const { url, feasible, chosen } = await startWitness();
  const without = (name: string) => ({ disabled: [{ name }] });
  const plugins = {
    postFilter: without("*"),
    reserve: without("VolumeBinding"),
    preBind: without("VolumeBinding"),
  };
  const verbs = { filterVerb: "filter", bindVerb: "bind" };
  const { stop } = await startKubeScheduler(cluster, {
    profiles: [{ schedulerName: "default-scheduler", plugins }],
    config: {
      extenders: [{ urlPrefix: url, ...verbs, nodeCacheCapable: true, httpTimeout: "60s" }],
      ...{ podInitialBackoffSeconds: 3600, podMaxBackoffSeconds: 3600 },
    },
  });
  return { feasible, chosen, stop };
}
