import { stringify as toYaml } from "yaml";
import { fileWith, launch } from "../../support/berth.ts";
import { programs } from "./programs.ts";

type Cluster = { kubeconfig: string };

const unthrottled = 100_000;

/** With no port of its own, neither program listens anywhere. */
const alone = ["--secure-port=0", "--profiling=false"];

/**
 * The real kube-scheduler, scoring every node and never throttled. `profiles` and `config` are as
 * in a KubeSchedulerConfiguration. It may still be syncing when this returns. `cleanUp` ends it.
 */
export async function startKubeScheduler(
  { kubeconfig }: Cluster,
  { profiles = [{ schedulerName: "default-scheduler" }] as object[], config = {}, env = {} } = {},
) {
  const settings = {
    apiVersion: "kubescheduler.config.k8s.io/v1",
    kind: "KubeSchedulerConfiguration",
    clientConnection: { kubeconfig, qps: unthrottled, burst: unthrottled },
    leaderElection: { leaderElect: false },
    percentageOfNodesToScore: 100,
    profiles,
    ...config,
  };
  const args = [...alone, `--config=${fileWith("scheduler.yaml", toYaml(settings))}`];
  const scheduler = launch((await programs())["kube-scheduler"], args, { env });
  await scheduler.lineMatching(/Starting Kubernetes Scheduler/);
  return scheduler;
}

/**
 * The real kube-controller-manager with the named controllers alone, such as `disruption` or
 * `persistentvolume-binder`. `cleanUp` ends it.
 */
export async function startControllers(
  { kubeconfig }: Cluster,
  controllers: string[],
  { args = [] as string[] } = {},
) {
  const manager = launch((await programs())["kube-controller-manager"], [
    ...alone,
    ...[`--kubeconfig=${kubeconfig}`, "--leader-elect=false", `--controllers=${controllers}`],
    ...[`--kube-api-qps=${unthrottled}`, `--kube-api-burst=${unthrottled}`],
    // Volume plugins are looked for, and the folder made, beside the cluster's other files.
    `--flex-volume-plugin-dir=${kubeconfig}-volume-plugins`,
    ...args,
  ]);
  await manager.lineMatching(/Started controller/);
  return manager;
}
