import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { overcommitMapping } from "../core/domains/vms/overcommit-mappings.ts";
import { quantity } from "../core/resources/fields.ts";
import { dnsLabel } from "../core/resources/virtual-node.ts";
import { logLevels } from "../runtime/log.ts";
import { address, databaseUrl, numeric, subnet, text, toggle, webUrl } from "./setting-values.ts";

/** The parts of the server that write to the store by themselves. */
export const controllerNames = [
  "pipeline-status",
  "decisions",
  "histories",
  "overcommit",
  "inventory",
  "reservations",
  "datasources",
  "kpis",
  "moves",
  "pods",
  "machines",
  "maintenance",
  "descheduler",
  "virtual-nodes",
] as const;
export type ControllerName = (typeof controllerNames)[number];

const dataHome = process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");

/** How a setting looks as a flag, which also names its variable, and what it does. */
export const flags = z.registry<{ flag: string; help: string }>();

const setting = <T extends z.ZodType>(flag: string, help: string, schema: T) => {
  const described: z.ZodType = schema;
  flags.add(described, { flag, help });
  return schema;
};

/** Every setting of `serve`, by its key in a configuration file. */
export const settingsSchema = z.strictObject({
  listen: setting("--listen <addr:port>", "where to serve", address.prefault("127.0.0.1:8080")),
  data: setting("--data <dir>", "the data folder", text.prefault(join(dataHome, "berth"))),
  plugins: setting(
    "--plugin <file>",
    "a module with filters and weighers",
    z.array(text).prefault([]),
  ),
  claimSeconds: setting(
    "--claim-seconds <n>",
    "how long a claim waits for its workload to show up",
    numeric(z.number().positive().max(31_536_000)).prefault(300),
  ),
  novaPipeline: setting(
    "--nova-pipeline <name>",
    "for Nova, when the pipeline that Cortex would infer does not exist",
    text.prefault("keep-order"),
  ),
  evacuationShuffleK: setting(
    "--evacuation-shuffle-k <n>",
    "shuffle this many of the best hosts for an evacuation",
    numeric(z.int().min(0).max(1000)).prefault(0),
  ),
  experimentalProjectIDs: setting(
    "--experimental-project <id>",
    "a project that gets the -all-filters-enabled pipelines",
    z.array(text).prefault([]),
  ),
  schedulerNames: setting(
    "--scheduler-name <name>",
    "bind the pods and machines that name this scheduler, in place of berth, cortex and pods",
    z.array(text).prefault([]),
  ),
  shadow: setting("--shadow", "leave the callers' choices alone, and record Berth's", toggle()),
  compareUrl: setting(
    "--compare-url <url>",
    "return the answers of the Cortex at this address, and record Berth's",
    webUrl().optional(),
  ),
  overcommitMappings: setting(
    "--overcommit-mapping <rule>",
    "ratios for hosts with or without a trait: TRAIT:cpu=4+memory=1.5, or !TRAIT:cpu=2",
    z.array(overcommitMapping).prefault([]),
  ),
  silenceSeconds: setting(
    "--silence-seconds <n>",
    "how long an agent may be silent before its host is stale",
    numeric(z.number().min(1)).prefault(120),
  ),
  cloud: setting(
    "--cloud <name>",
    "fill Hypervisors from this cloud of clouds.yaml, or from OS_* variables with envvars",
    text.optional(),
  ),
  cloudPollSeconds: setting(
    "--cloud-poll-seconds <n>",
    "how often the cloud is asked for changes",
    numeric(z.number().min(0.05).max(3600)).prefault(2),
  ),
  cloudSweepSeconds: setting(
    "--cloud-sweep-seconds <n>",
    "how often all of the cloud is read again",
    numeric(z.number().min(1).max(604_800)).prefault(600),
  ),
  cloudStaleSeconds: setting(
    "--cloud-stale-seconds <n>",
    "how old the cloud's data may get before its hosts are stale",
    numeric(z.number().min(1)).prefault(30),
  ),
  allowMoves: setting("--allow-moves", "let Berth migrate VMs, and write to OpenStack", toggle()),
  maxMoves: setting(
    "--max-moves <n>",
    "how many VMs may be moving at once",
    numeric(z.int().min(1).max(1000)).prefault(10),
  ),
  maxMovesPerHost: setting(
    "--max-moves-per-host <n>",
    "how many VMs may be leaving or reaching one host at once",
    numeric(z.int().min(1).max(100)).prefault(2),
  ),
  moveAttempts: setting(
    "--move-attempts <n>",
    "how often a move is tried",
    numeric(z.int().min(1).max(20)).prefault(3),
  ),
  moveSeconds: setting(
    "--move-seconds <n>",
    "how long a migration may run, and how long a move waits for a busy VM or for room",
    numeric(z.number().min(1).max(604_800)).prefault(3600),
  ),
  disableDeschedulerDryRun: setting(
    "--deschedule",
    "move the VMs that detectors find, in place of a dry run",
    toggle(),
  ),
  detectSeconds: setting(
    "--detect-seconds <n>",
    "how often the detector pipelines run",
    numeric(z.number().min(0.05).max(86_400)).prefault(60),
  ),
  deschedulingSeconds: setting(
    "--descheduling-seconds <n>",
    "how long a Descheduling is kept once it has ended, and its VM left in peace",
    numeric(z.number().min(1)).prefault(86_400),
  ),
  poolPollSeconds: setting(
    "--pool-poll-seconds <n>",
    "how often --cloud is asked for storage pools that no Datasource lists",
    numeric(z.number().min(0.05).max(3600)).prefault(30),
  ),
  poolGraceSeconds: setting(
    "--pool-grace-seconds <n>",
    "how long a volume or share may take to show in its pool's figures",
    numeric(z.number().min(0).max(86_400)).prefault(120),
  ),
  poolStaleSeconds: setting(
    "--pool-stale-seconds <n>",
    "how old a pool's figures may get before it is stale",
    numeric(z.number().min(1).max(31_536_000)).prefault(1800),
  ),
  limes: setting("--limes", "reserve the commitments that the cloud's Limes has", toggle()),
  limesSeconds: setting(
    "--limes-seconds <n>",
    "how long after one read of Limes the next begins",
    numeric(z.number().min(0.1).max(86_400)).prefault(300),
  ),
  reservationPipeline: setting(
    "--reservation-pipeline <name>",
    "chooses the hosts of reservations",
    text.prefault("pack"),
  ),
  queueSeconds: setting(
    "--queue-seconds <n>",
    "how long a request may wait for its turn before it is refused",
    numeric(z.number().min(0.1).max(3600)).prefault(5),
  ),
  clusterId: setting(
    "--cluster-id <name>",
    "what this cluster is called in those of its virtual nodes",
    dnsLabel.optional(),
  ),
  virtualKubeletImage: setting(
    "--virtual-kubelet-image <image>",
    "the image of Berth that virtual kubelets run",
    text.optional(),
  ),
  virtualKubeletPullSecrets: setting(
    "--virtual-kubelet-pull-secret <name>",
    "a Secret for pulling that image, in each VirtualNode's namespace",
    z.array(text).prefault([]),
  ),
  virtualKubeletRole: setting(
    "--virtual-kubelet-role <name>",
    "the ClusterRole that virtual kubelets are bound to",
    text.prefault("berth-virtual-kubelet"),
  ),
  tokenFile: setting("--token-file <file>", "lines of TOKEN [ROLE [HOST]]", text.optional()),
  schedulerAllow: setting(
    "--scheduler-allow <cidr>",
    "a network that may call the scheduler routes without a token",
    z.array(subnet).prefault([]),
  ),
  tlsCert: setting("--tls-cert <file>", "serve HTTPS with this PEM certificate", text.optional()),
  tlsKey: setting("--tls-key <file>", "the certificate's key", text.optional()),
  kubeconfig: setting("--kubeconfig <file>", "keep resources in this cluster", text.optional()),
  context: setting(
    "--context <name>",
    "of the kubeconfig, if not its current one",
    text.optional(),
  ),
  serviceAccount: setting(
    "--service-account <dir>",
    "keep resources in the pod's own cluster, with the account that is mounted here",
    text.optional(),
  ),
  namespace: setting(
    "--namespace <name>",
    "of Berth's own Leases and Secret, if not that of the login",
    text.optional(),
  ),
  observe: setting("--observe", "write nothing to the cluster", toggle()),
  disable: setting(
    "--disable <controller>",
    `switch off ${controllerNames.join(", ")}`,
    z.array(z.enum(controllerNames)).prefault([]),
  ),
  history: setting("--history", "write a History for each workload that is placed", toggle()),
  historySeconds: setting(
    "--history-seconds <n>",
    "how old the History of a workload that is gone may get",
    numeric(z.number().min(1)).prefault(86_400),
  ),
  advertise: setting(
    "--advertise <url>",
    "where other replicas reach this one",
    webUrl().optional(),
  ),
  leaseName: setting("--lease-name <name>", "that replicas elect through", text.prefault("berth")),
  leaseSeconds: setting(
    "--lease-seconds <n>",
    "how long a silent leader is waited for",
    numeric(z.int().min(2).max(600)).prefault(10),
  ),
  webhookListen: setting(
    "--webhook-listen <addr:port>",
    "serve admission here",
    address.optional(),
  ),
  webhookName: setting(
    "--webhook-name <name>",
    "of the webhook's configuration, and of the Secret with its certificates",
    text.prefault("berth-webhook"),
  ),
  webhookCertDir: setting(
    "--webhook-cert-dir <dir>",
    "serve its tls.crt and tls.key, in place of making certificates",
    text.optional(),
  ),
  journal: setting("--journal <url>", "keep the journal in PostgreSQL", databaseUrl.optional()),
  journalDays: setting(
    "--journal-days <n>",
    "how long decisions are kept",
    numeric(z.number().positive()).prefault(30),
  ),
  journalSize: setting(
    "--journal-size <quantity>",
    "the most that decisions may take",
    quantity.pipe(z.number().min(2 ** 20, "must be at least 1Mi")).prefault("2Gi"),
  ),
  metricsPrefix: setting(
    "--metrics-prefix <prefix>",
    "cortex_ suits existing alerts and dashboards",
    z
      .string()
      .regex(/^[a-z][a-z0-9_]*$/i, "must be letters, digits and underscores")
      .transform((prefix) => prefix.replace(/_?$/, "_"))
      .prefault("berth_"),
  ),
  logLevel: setting(
    "--log-level <level>",
    logLevels.join(", "),
    z.enum(logLevels).prefault("info"),
  ),
});

export type Settings = Readonly<z.output<typeof settingsSchema>>;

/** What is wrong with settings that are each right by themselves. */
export function clashIn(settings: Settings): string | undefined {
  const { kubeconfig, serviceAccount, observe, webhookListen, webhookCertDir } = settings;
  const hasCluster = Boolean(kubeconfig ?? serviceAccount);
  if (observe && !hasCluster) return "--observe needs --kubeconfig or --service-account";
  if (settings.cloudStaleSeconds < settings.cloudPollSeconds * 2) {
    return "--cloud-stale-seconds must be at least twice --cloud-poll-seconds";
  }
  if (settings.poolStaleSeconds < settings.poolPollSeconds * 2) {
    return "--pool-stale-seconds must be at least twice --pool-poll-seconds";
  }
  if (settings.limes && !settings.cloud) return "--limes needs --cloud";
  const onlyLooks = observe || settings.shadow || settings.compareUrl;
  if (settings.limes && (onlyLooks || settings.disable.includes("reservations"))) {
    return "--limes needs the reservations controller, which is off with --observe and in shadow mode";
  }
  if (webhookCertDir && !webhookListen) return "--webhook-cert-dir needs --webhook-listen";
  if (!webhookListen || webhookCertDir || (hasCluster && !observe)) return undefined;
  return "--webhook-listen needs --webhook-cert-dir, or a cluster that Berth may write to";
}
