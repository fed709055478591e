import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pagesOf, refOf } from "../../../src/adapters/store/store.ts";
import { kindCalled } from "../../../src/core/resources/kinds.ts";
import { eventually, root, run, temporaryFolder } from "../../support/berth.ts";
import { startCluster } from "./cluster.ts";
import { startPod } from "./pod.ts";
import { programs } from "./programs.ts";

export const tokens = { operator: "operator-token-7f3a", reader: "reader-token-7f3a" };

const auditPolicy = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  rules: [{ level: "Metadata", userGroups: ["system:serviceaccounts"] }],
};

const required = { image: { repository: "berth" }, tokens: { secretName: "tokens" } };

const isEstablished = ({ status }) =>
  status.conditions?.some((it) => it.type === "Established" && it.status === "True");

/** A cluster to install the chart on. It records every call that a ServiceAccount makes. */
export async function startSite() {
  const folder = temporaryFolder();
  const [policyFile, auditFile] = [join(folder, "policy.json"), join(folder, "audit.log")];
  writeFileSync(policyFile, JSON.stringify(auditPolicy));
  writeFileSync(auditFile, "");
  const cluster = await startCluster({
    apiServerArgs: [`--audit-policy-file=${policyFile}`, `--audit-log-path=${auditFile}`],
  });
  const { client, store } = cluster;
  const bin = await programs();
  const env = { HELM_CACHE_HOME: folder, HELM_CONFIG_HOME: folder, HELM_DATA_HOME: folder };
  const helm = (args: string[], input = "") =>
    run(bin.helm, [...args, "--kubeconfig", cluster.kubeconfig], { env, input });
  const withChart = (args: string[], values: object) =>
    helm(
      [...args, join(root, "deploy/chart"), "--values", "-"],
      JSON.stringify({ ...required, ...values }),
    );
  async function mustSucceed(command) {
    const { code, stdout, stderr } = await command;
    if (code !== 0) throw new Error(stderr);
    return stdout;
  }

  const crdsPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
  const crds = async () => (await client.json({ path: crdsPath })).items;
  const releases = [];
  let serial = 0;

  // An API server that is starting denies everything until it has loaded the roles.
  const startups = [];
  const isInStartup = (time) => startups.some(([from, to]) => time >= from && time <= to);
  async function restartApiServer(whileDown?) {
    const from = Date.now();
    await cluster.restartApiServer(whileDown);
    startups.push([from, Date.now()]);
  }

  /** What the ServiceAccounts of a namespace have asked of the API server. */
  const callsFrom = (namespace: string) =>
    readFileSync(auditFile, "utf8")
      .split("\n")
      .filter((line) => line.includes(`"system:serviceaccount:${namespace}:`) && line.endsWith("}"))
      .map((line) => JSON.parse(line))
      .filter((call) => !isInStartup(Date.parse(call.requestReceivedTimestamp)))
      .map(({ verb, objectRef, responseStatus, annotations }) => ({
        verb,
        resource: [objectRef?.resource, objectRef?.subresource].filter(Boolean).join("/"),
        code: responseStatus?.code,
        isDenied: annotations?.["authorization.k8s.io/decision"] === "forbid",
      }));

  /** Installs the chart in a new namespace, beside these Secrets. */
  async function install(values = {}, { secrets = {} } = {}) {
    const name = `berth-${++serial}`;
    const create = (path, body) => client.json({ method: "POST", path, body });
    await create("/api/v1/namespaces", { metadata: { name } });
    const tokenFile = `${tokens.operator}\n${tokens.reader} reader\n`;
    const secretsPath = `/api/v1/namespaces/${name}/secrets`;
    const all = { tokens: { tokens: tokenFile }, ...secrets };
    for (const [secret, stringData] of Object.entries(all)) {
      await create(secretsPath, { metadata: { name: secret }, stringData });
    }
    const target = [name, "--namespace", name];
    const pods = [];
    // Nothing routes to a Service here, so a webhook is registered only where a test serves it.
    const routable = (given) => ({ webhook: { enabled: false }, ...given });
    const release = {
      name,
      notes: await mustSucceed(withChart(["install", ...target], routable(values))),
      upgrade: (changed) => mustSucceed(withChart(["upgrade", ...target], routable(changed))),
      manifest: () => mustSucceed(helm(["get", "manifest", ...target])),
      uninstall: () => mustSucceed(helm(["uninstall", ...target, "--ignore-not-found"])),
      async setSecret(secret: string, stringData: object) {
        const body = { metadata: { name: secret }, stringData };
        await client.json({ method: "PUT", path: `${secretsPath}/${secret}`, body });
      },
      /** Resolves once it is ready, or only listening if it is not meant to get there. */
      async startPod({ webhookPort = 0, getsReady = true } = {}) {
        const pod = await startPod(cluster, name, { webhookPort, token: tokens.operator });
        pods.push(pod);
        await pod.lineMatching(getsReady ? /"msg":"ready"/ : /"msg":"listening"/, 60_000);
        return pod;
      },
      stopPods: () => Promise.all(pods.map((pod) => pod.stop("SIGKILL"))),
      /** What its ServiceAccount has asked of the API server. */
      calls: () => callsFrom(name),
      /** For a test that asks for something which the chart is meant to withhold. */
      expectsDenials: false,
    };
    releases.push(release);
    await eventually(async () => (await crds()).every(isEstablished));
    return release;
  }

  /** Creates objects as the administrator, each with its status. */
  async function create(...objects) {
    for (const { status, ...object } of objects) {
      const kind = kindCalled(object.kind);
      const created = await store.create(kind, object);
      if (status) await store.replace(kind, { ...created, status }, "status");
    }
  }

  /** Removes all releases and the objects of these kinds. Throws if a permission was missing. */
  async function reset(...kindNames: string[]) {
    const denied = [];
    for (const release of releases.splice(0)) {
      await release.stopPods();
      if (!release.expectsDenials) denied.push(...release.calls().filter((it) => it.isDenied));
      await release.uninstall();
    }
    for (const kind of kindNames.map(kindCalled)) {
      for await (const { items } of pagesOf(store, kind)) {
        for (const item of items) await store.delete(refOf(kind, item));
      }
    }
    if (denied.length > 0) throw new Error(`the chart does not allow ${JSON.stringify(denied[0])}`);
  }

  return {
    ...cluster,
    ...{ install, create, reset, crds, restartApiServer, callsFrom },
    render: (values: object) => withChart(["template", "berth"], values),
    get: (kind: string, name: string) => store.get({ kind: kindCalled(kind), name }),
    list: async (kind: string) => (await store.list(kindCalled(kind))).items,
  };
}

/** The values and Secrets for two replicas that share this database. */
export const replicated = (url: string, values = {}, secrets = {}) =>
  [
    { replicas: 2, journal: { postgres: { secretName: "journal" } }, ...values },
    { secrets: { journal: { url }, ...secrets } },
  ] as const;
