import { namespaceKind } from "../../../src/core/resources/namespace.ts";
import { namespaceOffloadingKind } from "../../../src/core/resources/namespace-offloading.ts";
import { secretKind } from "../../../src/core/resources/secret.ts";
import { virtualNodeKind } from "../../../src/core/resources/virtual-node.ts";
import { launch, program } from "../../support/berth.ts";
import type { Cluster } from "./cluster.ts";
import { startTwoClusters } from "./two-clusters.ts";

const tenant = "default";

async function loginWithChartsRole(cluster: Cluster): Promise<string> {
  for (const command of [
    "apply -f deploy/chart/definitions/virtual-kubelet-role.yaml",
    `create serviceaccount kubelet -n ${tenant}`,
    `create clusterrolebinding kubelet --clusterrole=berth-virtual-kubelet --serviceaccount=${tenant}:kubelet`,
  ]) {
    const { code, stderr } = await cluster.kubectl(command.split(" "));
    if (code !== 0) throw new Error(stderr);
  }
  return cluster.kubeconfigFor({ token: await cluster.serviceAccountToken(tenant, "kubelet") });
}

/** Two clusters, `home` and `east`, in which virtual kubelets run with no controller above them. */
export async function startKubeletLab() {
  const clusters = await startTwoClusters();
  const { local, guestKubeconfig } = clusters;
  await local.installCrds("deploy/chart/definitions");
  const kubeconfig = await loginWithChartsRole(local);

  const create = ({ apiVersion, kind, ...name }, metadata, rest = {}) =>
    local.store.create({ apiVersion, kind, ...name }, { apiVersion, kind, metadata, ...rest });
  const stringData = { kubeconfig: guestKubeconfig };
  await create(secretKind, { name: "east", namespace: tenant }, { stringData });

  function declare(name: string, more = {}) {
    const spec = {
      ...{ clusterID: "east", kubeconfigSecretRef: { name: "east" } },
      resourceQuota: { hard: { cpu: "64", memory: "256Gi", pods: "2000" } },
      ...more,
    };
    return create(virtualNodeKind, { name, namespace: tenant }, { spec });
  }

  function startKubelet(name: string, args: string[] = [], env = {}) {
    const identity = [`--nodename=${name}`, "--home-cluster-id=home", "--foreign-cluster-id=east"];
    const access = [`--kubeconfig=${kubeconfig}`, "--foreign-kubeconfig-secret-name=east"];
    const place = [`--tenant-namespace=${tenant}`, "--node-ip=127.0.0.9"];
    const command = ["virtual-kubelet", ...identity, ...access, ...place, ...args];
    return launch(process.execPath, [program, ...command], { env });
  }

  const addNamespace = (name: string) => create(namespaceKind, { name });
  const optIn = (namespace: string, spec = {}) =>
    create(namespaceOffloadingKind, { name: "offloading", namespace }, { spec });

  return { ...clusters, create, declare, startKubelet, addNamespace, optIn };
}

export const aBoundPod = (namespace: string, name: string, nodeName: string, spec = {}) => ({
  ...{ apiVersion: "v1", kind: "Pod", metadata: { name, namespace } },
  spec: { nodeName, containers: [{ name: "main", image: "shop:1" }], ...spec },
});
