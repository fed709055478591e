import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clientOf, launch, program, temporaryFolder } from "../../support/berth.ts";
import { freePorts } from "./programs.ts";

const accountPath = "/var/run/secrets/kubernetes.io/serviceaccount";
const dataPath = "/var/lib/berth";

/** A claim's folder outlives its pod. */
const claimed = new Map<string, string>();

/**
 * Does a kubelet's part for the Deployment that has its namespace's name. Berth gets its arguments,
 * variables, volumes and ServiceAccount. Only addresses, ports and mount paths differ.
 */
export async function startPod(cluster, namespace: string, { webhookPort, token }) {
  const read = (group, plural, name) =>
    cluster.client.json({ path: `/${group}/namespaces/${namespace}/${plural}/${name}` });
  const { spec } = (await read("apis/apps/v1", "deployments", namespace)).spec.template;
  const [container] = spec.containers;

  async function filesOf({ secret, configMap }) {
    if (configMap) return (await read("api/v1", "configmaps", configMap.name)).data;
    if (!secret) return {};
    const { data } = await read("api/v1", "secrets", secret.secretName);
    const items = secret.items ?? Object.keys(data).map((key) => ({ key, path: key }));
    return Object.fromEntries(items.map(({ key, path }) => [path, atob(data[key])]));
  }

  const home = temporaryFolder();
  const volumeOf = (mount) => spec.volumes.find(({ name }) => name === mount.name);
  const folders = new Map([accountPath, dataPath].map((path) => [path, join(home, path)]));
  for (const mount of container.volumeMounts) {
    const claim = volumeOf(mount).persistentVolumeClaim?.claimName;
    const uid = claim && (await read("api/v1", "persistentvolumeclaims", claim)).metadata.uid;
    if (uid && !claimed.has(uid)) claimed.set(uid, temporaryFolder());
    folders.set(mount.mountPath, claimed.get(uid) ?? join(home, mount.mountPath));
  }
  function write(path, files) {
    mkdirSync(folders.get(path), { recursive: true });
    for (const name in files) writeFileSync(join(folders.get(path), name), files[name]);
  }
  async function syncVolumes() {
    for (const it of container.volumeMounts) write(it.mountPath, await filesOf(volumeOf(it)));
  }
  await syncVolumes();
  const accountToken = await cluster.serviceAccountToken(namespace, spec.serviceAccountName);
  write(accountPath, { token: accountToken, "ca.crt": cluster.ca, namespace });

  const [port] = await freePorts(1);
  const ports = { api: port, webhook: webhookPort };
  function relocated(text: string) {
    let result = text.replace("0.0.0.0:", "127.0.0.1:");
    for (const [path, folder] of folders) {
      result = result.replace(new RegExp(`(?<=^|=)${path}(?=/|$)`), folder);
    }
    for (const { name, containerPort } of container.ports) {
      result = result.replace(new RegExp(`:${containerPort}$`), `:${ports[name]}`);
    }
    return result;
  }

  const env = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: `${cluster.port}` };
  for (const { name, value, valueFrom: { secretKeyRef, fieldRef } = {} } of container.env) {
    const secret = secretKeyRef && (await filesOf({ secret: { secretName: secretKeyRef.name } }));
    if (secret) env[name] = secret[secretKeyRef.key];
    else env[name] = fieldRef?.fieldPath === "status.podIP" ? "127.0.0.1" : relocated(value);
  }
  const args = container.args.map((it) => relocated(it.replace(/\$\((\w+)\)/g, (_, n) => env[n])));
  const scheme = container.readinessProbe.httpGet.scheme.toLowerCase();
  return {
    ...launch(process.execPath, [program, ...args], { env }),
    ...clientOf(`${scheme}://127.0.0.1:${port}`, { authorization: `Bearer ${token}` }),
    ...{ container, syncVolumes },
    data: folders.get(dataPath),
  };
}

/** The URL in a release's Lease, while someone holds it. */
export async function leaderOf(cluster, { name }) {
  const path = `/apis/coordination.k8s.io/v1/namespaces/${name}/leases/${name}`;
  const { metadata, spec } = await cluster.client.json({ path });
  return spec.holderIdentity ? metadata.annotations["berth/url"] : undefined;
}
