import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launch, program, temporaryFolder } from "../../support/berth.ts";
import type { Cluster } from "./cluster.ts";
import { follow, pathOf } from "./objects.ts";
import { reportPhase } from "./two-clusters.ts";

const accountPath = "/var/run/secrets/kubernetes.io/serviceaccount";

const finish = ({ client }: Cluster, pod) => {
  const body = { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } };
  return client.json({ method: "DELETE", path: pathOf(pod), body });
};

/** A pod may be gone by the time that its kubelet gets to it. */
const orGone = (error) => {
  if (![404, 409].includes(error.status) && error.status !== undefined) throw error;
};

/** Does the kubelets' part on these nodes: a pod that is bound runs, and one that is deleted ends. */
export function playKubelets(cluster: Cluster, nodes: string[]) {
  return follow(cluster, "Pod", (pod) => {
    if (!nodes.includes(pod.spec.nodeName)) return;
    if (pod.metadata.deletionTimestamp) finish(cluster, pod).catch(orGone);
    else if (pod.status.phase === "Pending") reportPhase(cluster, pod, "Running").catch(orGone);
  });
}

/**
 * Does a scheduler's and a kubelet's part for the pods of virtual kubelets, on a node that does not
 * exist. Each gets its own command, arguments, variables and ServiceAccount, and is started again
 * when it ends. Only the account's folder differs.
 */
export async function runVirtualKubelets(cluster: Cluster) {
  const running = new Map();
  const seen = new Set();

  async function start(pod) {
    const { name, namespace, uid } = pod.metadata;
    const [{ command, args, env: variables }] = pod.spec.containers;
    if (command.join() !== "berth") throw new Error(`the image has no command ${command}`);
    const folder = temporaryFolder();
    const token = await cluster.serviceAccountToken(namespace, pod.spec.serviceAccountName);
    const files = { token, namespace, "ca.crt": cluster.ca };
    for (const file in files) writeFileSync(join(folder, file), files[file]);
    const env = {
      KUBERNETES_SERVICE_HOST: "127.0.0.1",
      KUBERNETES_SERVICE_PORT: `${cluster.port}`,
    };
    for (const it of variables) {
      env[it.name] = it.valueFrom.fieldRef.fieldPath === "status.podIP" ? "127.0.0.1" : "";
    }
    const expanded = args.map((it) =>
      it.replace(accountPath, folder).replace(/\$\((\w+)\)/g, (_, variable) => env[variable]),
    );
    const run = () => launch(process.execPath, [program, ...expanded], { env });
    running.set(uid, { ...run(), run });
    const body = { metadata: { name }, target: { name: "system" } };
    await cluster.client.json({ method: "POST", path: `${pathOf(pod)}/binding`, body });
    await reportPhase(cluster, pod, "Running");
  }

  async function stop(pod) {
    const kubelet = running.get(pod.metadata.uid);
    running.delete(pod.metadata.uid);
    await kubelet?.stop();
    await finish(cluster, pod);
  }

  await follow(cluster, "Pod", (pod) => {
    const { uid, labels, deletionTimestamp } = pod.metadata;
    if (labels?.["offloading.liqo.io/component"] !== "virtual-kubelet") return;
    const turn = `${uid} ${Boolean(deletionTimestamp)}`;
    if (seen.has(turn)) return;
    seen.add(turn);
    (deletionTimestamp ? stop(pod) : start(pod)).catch(orGone);
  });

  /** Kills every one that runs, which comes back as a container does. */
  async function crash() {
    for (const [uid, { stop, run }] of [...running]) {
      await stop("SIGKILL");
      if (running.has(uid)) running.set(uid, { ...run(), run });
    }
  }
  return { running, crash };
}
