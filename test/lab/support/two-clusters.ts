import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../support/berth.ts";
import { type Cluster, startCluster } from "./cluster.ts";
import { startProxy } from "./proxy.ts";

/**
 * Two real control planes. The remote has only the shipped account, which `guestKubeconfig` logs
 * in as, over a `wire` that can be cut.
 */
export async function startTwoClusters(startLocal = startCluster) {
  const [local, remote] = await Promise.all([startLocal(), startCluster()]);
  const access = join(root, "deploy/remote-access.yaml");
  const { code, stderr } = await remote.kubectl(["apply", "-f", access]);
  if (code !== 0) throw new Error(stderr);
  const wire = await startProxy(remote.port);
  const token = await remote.serviceAccountToken("berth-guest", "virtual-kubelet");
  const cluster = {
    server: `https://127.0.0.1:${wire.port}`,
    "certificate-authority": undefined,
    "certificate-authority-data": btoa(remote.ca),
  };
  const guestKubeconfig = readFileSync(remote.kubeconfigFor({ token }, { cluster }), "utf8");
  return { local, remote, wire, guestKubeconfig };
}

/** Does a kubelet's part: reports a pod as `Running`, `Succeeded` or `Failed`. */
export function reportPhase({ client }: Cluster, { metadata, spec }, phase: string, more = {}) {
  const startedAt = "2030-01-31T12:00:00Z";
  const ready = phase === "Running";
  const exitCode = phase === "Failed" ? 1 : 0;
  const state = ready ? { running: { startedAt } } : { terminated: { exitCode, startedAt } };
  const status = {
    ...{ phase, startTime: startedAt, podIP: "127.1.0.7", podIPs: [{ ip: "127.1.0.7" }] },
    conditions: [{ type: "Ready", status: ready ? "True" : "False" }],
    containerStatuses: spec.containers.map(({ name, image }) => ({
      ...{ name, image, imageID: image, ready, restartCount: 0, state },
    })),
    ...more,
  };
  const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/status`;
  return client.json({ method: "PATCH", path, body: { status } });
}
