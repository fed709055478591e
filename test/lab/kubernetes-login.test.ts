import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ApiClient } from "../../src/adapters/kubernetes/client.ts";
import { kubeconfigLogin, serviceAccountLogin } from "../../src/adapters/kubernetes/login.ts";
import { cleanUp, onCleanUp, temporaryFolder } from "../support/berth.ts";
import { serverName, startCluster } from "./support/cluster.ts";

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.kubectl(["create", "serviceaccount", "berth"]);
}, 900_000);
afterAll(cleanUp);

const account = "system:serviceaccount:default:berth";
const base64 = (text) => Buffer.from(text).toString("base64");
const write = (name, text) => writeFileSync(join(cluster.folder, name), text, { mode: 0o700 });

/** Gives a function that asks the API server who is calling. */
function identityOf({ endpoint }) {
  const client = new ApiClient(endpoint);
  onCleanUp(() => client.close());
  const path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
  return async () =>
    (await client.json({ method: "POST", path, body: {} })).status.userInfo.username;
}

const identityIn = (user, fields = {}) =>
  identityOf(kubeconfigLogin(cluster.kubeconfigFor(user, { cluster: fields })));

test("a token logs in, and a wrong one does not", async () => {
  expect(await identityIn({ token: cluster.token })()).toBe("admin");
  await expect(identityIn({ token: "wrong" })()).rejects.toMatchObject({ reason: "Unauthorized" });
});

test("a client certificate logs in, from files beside the kubeconfig or from within it", async () => {
  const { cert, key } = cluster.clientCertificate;
  const files = { "client-certificate": "client.crt", "client-key": "./client.key" };
  const data = { "client-certificate-data": base64(cert), "client-key-data": base64(key) };
  const ca = {
    "certificate-authority": undefined,
    "certificate-authority-data": base64(cluster.ca),
  };
  expect(await identityIn(files, { "certificate-authority": "server.crt" })()).toBe(
    "certified-admin",
  );
  expect(await identityIn(data, ca)()).toBe("certified-admin");
});

test("a token file is read again when its token is refused", async () => {
  write("rotating", "expired");
  const whoAmI = identityIn({ tokenFile: "rotating" });
  await expect(whoAmI()).rejects.toMatchObject({ reason: "Unauthorized" });
  write("rotating", `${cluster.token}\n`);
  expect(await whoAmI()).toBe("admin");
});

test("a pod logs in with its ServiceAccount, also after the token has rotated", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "ca.crt"), cluster.ca);
  writeFileSync(join(folder, "token"), "expired");
  const env = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: `${cluster.port}` };
  const whoAmI = identityOf(serviceAccountLogin(folder, env));
  await expect(whoAmI()).rejects.toMatchObject({ reason: "Unauthorized" });
  writeFileSync(join(folder, "token"), await cluster.serviceAccountToken("default", "berth"));
  expect(await whoAmI()).toBe(account);
});

test("an exec plugin runs again after a 401, and may change to a certificate", async () => {
  const { cert, key } = cluster.clientCertificate;
  const apiVersion = "client.authentication.k8s.io/v1";
  const statuses = [{ token: "revoked" }, { clientCertificateData: cert, clientKeyData: key }];
  for (const [index, status] of statuses.entries()) {
    write(`answer-${index + 1}`, JSON.stringify({ apiVersion, kind: "ExecCredential", status }));
  }
  const script = `echo "$KUBERNETES_EXEC_INFO" >> runs; cat "$STEM-$(grep -c . runs)"`;
  write("plugin", `#!/bin/sh\ncd "$1"; ${script}\n`);
  const env = [{ name: "STEM", value: "answer" }];
  const args = [cluster.folder];
  const whoAmI = identityIn({
    exec: { apiVersion, command: "./plugin", args, env, provideClusterInfo: true },
  });
  expect([await whoAmI(), await whoAmI()]).toEqual(["certified-admin", "certified-admin"]);
  const runs = readFileSync(join(cluster.folder, "runs"), "utf8").trim().split("\n");
  const told = { apiVersion, spec: { interactive: false, cluster: { server: cluster.url } } };
  expect(runs.map((line) => JSON.parse(line))).toMatchObject([told, told]);
});

test.each([
  [{ "tls-server-name": serverName }, /^admin$/],
  [{ "tls-server-name": "other.test" }, /does not match/],
  [{ "certificate-authority": undefined }, /self.signed/],
  [{ "certificate-authority": "client.crt" }, /self.signed/],
  [{ "certificate-authority": undefined, "insecure-skip-tls-verify": true }, /^admin$/],
])("the server's certificate with %j gives %s", async (fields, want) => {
  expect(await identityIn({ token: cluster.token }, fields)().catch(String)).toMatch(want);
});
