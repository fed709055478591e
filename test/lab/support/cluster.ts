import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify as toYaml } from "yaml";
import { ApiClient } from "../../../src/adapters/kubernetes/client.ts";
import { RemoteStore } from "../../../src/adapters/kubernetes/remote-store.ts";
import { eventually, launch, onCleanUp, run, temporaryFolder } from "../../support/berth.ts";
import { freePorts, outputOf, programs } from "./programs.ts";

/** The API server's certificate lists this name beside 127.0.0.1. */
export const serverName = "apiserver.test";

/** A certificate that is its own CA. */
async function certificate(stem: string, subject: string, extension: string) {
  const [certFile, keyFile] = [`${stem}.crt`, `${stem}.key`];
  await outputOf((await programs()).openssl, [
    ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30".split(" "),
    ...["-subj", subject, "-addext", extension, "-keyout", keyFile, "-out", certFile],
  ]);
  const [cert, key] = [readFileSync(certFile, "utf8"), readFileSync(keyFile, "utf8")];
  return { certFile, keyFile, cert, key };
}

async function makeSecrets(folder: string) {
  const altNames = `subjectAltName=IP:127.0.0.1,DNS:${serverName}`;
  const admin = "/CN=certified-admin/O=system:masters";
  const [serving, clientCertificate] = await Promise.all([
    certificate(join(folder, "server"), "/CN=lab", altNames),
    certificate(join(folder, "client"), admin, "extendedKeyUsage=clientAuth"),
  ]);
  const [token, tokens, signingKey] = [randomUUID(), join(folder, "tokens"), join(folder, "sa")];
  writeFileSync(tokens, `${token},admin,admin,system:masters\n`);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "prime256v1" });
  writeFileSync(signingKey, privateKey.export({ type: "sec1", format: "pem" }));
  const flags = [
    `--tls-cert-file=${serving.certFile}`,
    `--tls-private-key-file=${serving.keyFile}`,
    `--client-ca-file=${clientCertificate.certFile}`,
    `--token-auth-file=${tokens}`,
    `--service-account-key-file=${signingKey}`,
    `--service-account-signing-key-file=${signingKey}`,
  ];
  return { ca: serving.cert, caFile: serving.certFile, clientCertificate, token, flags };
}

function startEtcd(file: string, folder: string, port: number, peerPort: number) {
  const [url, peerUrl] = [`http://127.0.0.1:${port}`, `http://127.0.0.1:${peerPort}`];
  launch(file, [
    ...["--name=lab", `--data-dir=${join(folder, "etcd")}`, "--unsafe-no-fsync"],
    ...[`--listen-client-urls=${url}`, `--advertise-client-urls=${url}`],
    ...[`--listen-peer-urls=${peerUrl}`, `--initial-advertise-peer-urls=${peerUrl}`],
    `--initial-cluster=lab=${peerUrl}`,
  ]);
  return url;
}

/** Every address that the API server binds, hands out or calls is on loopback. */
const loopbackFlags = [
  "--bind-address=127.0.0.1",
  "--advertise-address=127.0.0.1",
  "--external-hostname=127.0.0.1",
  "--endpoint-reconciler-type=none",
  "--service-cluster-ip-range=127.200.0.0/16",
  "--kubelet-preferred-address-types=InternalIP",
];

/** A real etcd and API server, with no controller and no node. `cleanUp` ends them. */
export async function startCluster({ apiServerArgs = [] as string[] } = {}) {
  const bin = await programs();
  const folder = temporaryFolder();
  const { flags, ...secrets } = await makeSecrets(folder);
  const [port, etcdPort, peerPort] = await freePorts(3);
  const url = `https://127.0.0.1:${port}`;
  const args = [
    ...flags,
    ...loopbackFlags,
    `--etcd-servers=${startEtcd(bin.etcd, folder, etcdPort, peerPort)}`,
    `--secure-port=${port}`,
    `--service-account-issuer=${url}`,
    "--anonymous-auth=false",
    "--authorization-mode=RBAC",
    "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
    "--profiling=false",
    ...apiServerArgs,
  ];

  /** Writes a kubeconfig with this `user` entry, and gives its path. */
  function kubeconfigFor(user: object, { namespace = "default", cluster = {} } = {}) {
    const path = join(folder, `kubeconfig-${randomUUID()}`);
    const server = { server: url, "certificate-authority": secrets.caFile, ...cluster };
    const config = {
      ...{ apiVersion: "v1", kind: "Config", "current-context": "lab" },
      clusters: [{ name: "lab", cluster: server }],
      users: [{ name: "lab", user }],
      contexts: [{ name: "lab", context: { cluster: "lab", user: "lab", namespace } }],
    };
    writeFileSync(path, toYaml(config), { mode: 0o600 });
    return path;
  }
  const kubeconfig = kubeconfigFor({ token: secrets.token });
  const asAdmin = ["--kubeconfig", kubeconfig, "--cache-dir", join(folder, "cache")];
  const endpoint = { url, token: secrets.token, tls: { ca: secrets.ca } };
  const client = new ApiClient(endpoint);
  onCleanUp(() => client.close());

  async function startApiServer() {
    const server = launch(bin["kube-apiserver"], args);
    const isReady = async () => {
      if (server.child.exitCode !== null) return "ended";
      await client.json({ path: "/api/v1/namespaces/default" });
      return outputOf(bin.kubectl, [...asAdmin, "get", "--raw", "/readyz"]);
    };
    const state = await eventually(isReady, 90_000).catch(String);
    if (state === "ok") return server;
    throw new Error(`kube-apiserver: ${state}\n${server.lines.slice(-20).join("\n")}`);
  }
  let apiServer = await startApiServer();

  return {
    ...secrets,
    ...{ url, port, folder, kubeconfig, kubeconfigFor, endpoint, client },
    store: new RemoteStore(client),
    /** Gives `{code, stdout, stderr}`, whether it succeeds or not. */
    kubectl: (args: string[], input = "") => run(bin.kubectl, [...asAdmin, ...args], { input }),
    /** Installs the CRDs of a file, a folder or `-`, and waits until they are served. */
    async installCrds(path: string, input = "") {
      await outputOf(bin.kubectl, [...asAdmin, "apply", "--server-side", "-f", path], { input });
      const isServed = ({ status }) =>
        status.conditions?.some((it) => it.type === "Established" && it.status === "True");
      const crds = { path: "/apis/apiextensions.k8s.io/v1/customresourcedefinitions" };
      await eventually(async () => (await client.json(crds)).items.every(isServed));
    },
    /** A fresh token of a ServiceAccount that exists. */
    async serviceAccountToken(namespace: string, name: string): Promise<string> {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
      return (await client.json({ method: "POST", path, body: { spec: {} } })).status.token;
    },
    /** With SIGKILL, since an open watch delays a graceful end by more than a minute. */
    async restartApiServer(whileDown = () => {}) {
      await apiServer.stop("SIGKILL");
      await whileDown();
      apiServer = await startApiServer();
    },
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
