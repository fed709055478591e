import { existsSync } from "node:fs";
import type { AgentOptions } from "node:https";
import { isIPv6 } from "node:net";
import { basename, dirname, join, resolve } from "node:path";
import { readText } from "../files.ts";
import type { Endpoint } from "./client.ts";
import { type Credentials, rotating } from "./credentials.ts";
import { pluginCredentials } from "./exec-plugin.ts";
import { type Cluster, type Context, contextIn, type User } from "./kubeconfig.ts";
import { checkedCa, checkedCredential } from "./login-files.ts";

/** How to reach a cluster, and the namespace that the login calls its own. */
export type Login = Readonly<{ endpoint: Endpoint; namespace: string | undefined }>;

/** As a pod logs in: `folder` is where its ServiceAccount is mounted. */
export function serviceAccountLogin(folder: string, env: NodeJS.ProcessEnv): Login {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) {
    throw new Error(
      "KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not both set; " +
        "outside a pod, use a kubeconfig",
    );
  }
  const url = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  if (!URL.canParse(url)) throw new Error(`KUBERNETES_SERVICE_HOST and _PORT give ${url}`);
  const [token, ca, namespace] = [
    join(folder, "token"),
    join(folder, "ca.crt"),
    join(folder, "namespace"),
  ];
  const credentials = rotating(() => checkedCredential({ token: readText(token) }, token));
  return {
    endpoint: { url, credentials, tls: { ca: checkedCa(readText(ca), ca) } },
    namespace: (existsSync(namespace) && readText(namespace).trim()) || undefined,
  };
}

/** As kubectl logs in, with the file's current context unless another is named. */
export function kubeconfigLogin(path: string, context?: string): Login {
  return loginWith(contextIn(readText(path), path, context), path);
}

/** From the text of a Secret. Whoever wrote that gets to read no file here, and to run nothing. */
export function inlineLogin(text: string, where: string): Login {
  const context = contextIn(text, where);
  const { cluster, user } = context;
  const outside = {
    "certificate-authority": cluster["certificate-authority"],
    "client-certificate": user["client-certificate"],
    "client-key": user["client-key"],
    tokenFile: user.tokenFile,
    exec: user.exec,
  };
  const [field] = Object.entries(outside).find(([, value]) => value !== undefined) ?? [];
  if (!field) return loginWith(context, where);
  const advice = "put the token or the certificates in it, as kubectl config view --flatten does";
  throw new Error(`${where}: ${field} points outside the kubeconfig; ${advice}`);
}

function loginWith({ cluster, user, namespace }: Context, path: string): Login {
  const file = resolve(path);
  const ca =
    cluster["certificate-authority-data"] ?? beside(file, cluster["certificate-authority"]);
  const credentials = credentialsOf(user, file, clusterInfo(cluster, ca));
  const url = new URL(cluster.server);
  if (credentials && url.protocol === "http:") {
    throw new Error(`${path}: credentials are not sent to an http:// server; use https://`);
  }
  return { endpoint: { url: url.href, tls: tlsOf(cluster, ca, path), credentials }, namespace };
}

/** The text of a file that a kubeconfig names. */
function beside(kubeconfig: string, path: string | undefined): string | undefined {
  return path && readText(resolve(dirname(kubeconfig), path));
}

function tlsOf(cluster: Cluster, ca: string | undefined, path: string): AgentOptions {
  const { "insecure-skip-tls-verify": isInsecure, "tls-server-name": servername } = cluster;
  if (isInsecure && ca !== undefined) {
    throw new Error(`${path}: set insecure-skip-tls-verify or a certificate-authority, not both`);
  }
  return {
    ...(ca !== undefined && { ca: checkedCa(ca, `${path}: certificate-authority`) }),
    ...(servername && { servername }),
    rejectUnauthorized: !isInsecure,
  };
}

/** With kubectl's precedence: a token file over a token, and any fixed credential over a plugin. */
function credentialsOf(user: User, file: string, cluster: ClusterInfo): Credentials | undefined {
  const read = () => ({
    token: beside(file, user.tokenFile) ?? user.token,
    cert: user["client-certificate-data"] ?? beside(file, user["client-certificate"]),
    key: user["client-key-data"] ?? beside(file, user["client-key"]),
  });
  if (Object.values(read()).some((part) => part !== undefined)) {
    return rotating(() => checkedCredential(read(), file));
  }
  if (!user.exec) return undefined;
  // A bare name is looked up on the PATH.
  const { command: given } = user.exec;
  const command = basename(given) === given ? given : resolve(dirname(file), given);
  return pluginCredentials({ ...user.exec, command }, cluster);
}

type ClusterInfo = ReturnType<typeof clusterInfo>;

/** What a plugin with `provideClusterInfo` is told. */
function clusterInfo(cluster: Cluster, ca: string | undefined) {
  const forPlugin = cluster.extensions?.find(
    (it) => it.name === "client.authentication.k8s.io/exec",
  );
  return {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"],
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"],
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    config: forPlugin?.extension,
  };
}
