import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { stringify as toYaml } from "yaml";
import { selfSignedCertificate } from "../../../test/e2e/certificate.ts";
import { cleanUp, temporaryFolder } from "../../../test/support/berth.ts";
import { execPlugin, pluginCredentials } from "./exec-plugin.ts";
import { inlineLogin, kubeconfigLogin, serviceAccountLogin } from "./login.ts";

afterEach(cleanUp);
afterEach(() => vi.useRealTimers());

const secret = "s3cr3t";
const { cert } = selfSignedCertificate();
const base64 = (text) => Buffer.from(text).toString("base64");

function folderWith(files) {
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

const aKubeconfig = ({ user = { token: secret }, cluster = {}, top = {} } = {}) =>
  toYaml({
    "current-context": "main",
    clusters: [{ name: "c", cluster: { server: "https://127.0.0.1:1", ...cluster } }],
    users: [
      { name: "u", user },
      { name: "old", user: { "auth-provider": { name: "oidc" } } },
    ],
    contexts: [
      { name: "main", context: { cluster: "c", user: "u" } },
      { name: "other", context: { cluster: "c", user: "u", namespace: "berth" } },
    ],
    ...top,
  });

const loginWith = (text, context?) =>
  kubeconfigLogin(join(folderWith({ config: text }), "config"), context);

test("takes the current context, or the one named", () => {
  expect(loginWith(aKubeconfig()).namespace).toBeUndefined();
  expect(loginWith(aKubeconfig(), "other").namespace).toBe("berth");
  expect(() => loginWith(aKubeconfig(), "otter")).toThrow('did you mean "other"?');
});

test.each([
  ["UTF-16", Buffer.from(`\ufeff${aKubeconfig().replaceAll("\n", "\r\n")}`, "utf16le")],
  ["empty fields", aKubeconfig({ user: { token: secret, as: "", exec: null, "client-key": "" } })],
])("reads a kubeconfig with %s", async (_, text) => {
  expect(await loginWith(text).endpoint.credentials.current()).toEqual({ token: secret });
});

const apiVersion = "client.authentication.k8s.io/v1";

test.each([
  ["auth-provider: is not", { user: { "auth-provider": { config: { "id-token": secret } } } }],
  ["proxy-url: is not", { cluster: { "proxy-url": `http://me:${secret}@127.0.0.1:1` } }],
  ["as: is not", { user: { token: secret, as: "jane" } }],
  ["as-groups: is not", { user: { token: secret, "as-groups": ["admins"] } }],
  ["basic auth", { user: { username: "me", password: secret } }],
  ["basic auth", { cluster: { server: `https://me:${secret}@127.0.0.1:1` } }],
  ["http:// server", { cluster: { server: "http://127.0.0.1:1" } }],
  ["must be an address", { cluster: { server: "127.0.0.1:1" } }],
  ['did you mean "tokenFile"', { user: { "token-file": "x" } }],
  ["unknown field", { user: { [`token:${secret}`]: "" } }],
  ["expected string", { user: { token: [secret] } }],
  ["one word", { user: { token: `Bearer ${secret}` } }],
  ["needed together", { user: { "client-key-data": base64(secret) } }],
  [
    "not a pair",
    { user: { "client-certificate-data": base64(cert), "client-key-data": base64(secret) } },
  ],
  ["no PEM certificate", { cluster: { "certificate-authority-data": base64(secret) } }],
  [
    "not both",
    { cluster: { "certificate-authority-data": base64(cert), "insecure-skip-tls-verify": true } },
  ],
  ["no terminal", { user: { exec: { apiVersion, command: "x", interactiveMode: "Always" } } }],
  ["no current-context", { top: { "current-context": "" } }],
  ["indented under", { top: { users: [{ name: "u", user: null, token: secret }] } }],
  ["config:2: invalid YAML", `users:\n- token: a: ${secret}`],
  ["Markdown fence", `\`\`\`yaml\n${aKubeconfig()}`],
  ["no-break space", aKubeconfig().replace(": ", ":\u00a0")],
  ["an alias is unknown", `token: *${secret}`],
])("refuses with %j, and keeps the secret", (message, config) => {
  const logIn = () => loginWith(typeof config === "string" ? config : aKubeconfig(config));
  expect(logIn).toThrow(message);
  expect(logIn).not.toThrow(secret);
});

test("a pod's token is read again in time, and outlives a missing file", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const folder = folderWith({ token: "first\n", "ca.crt": cert, namespace: "berth\n" });
  const env = { KUBERNETES_SERVICE_HOST: "::1", KUBERNETES_SERVICE_PORT: "6443" };
  const { endpoint, namespace } = serviceAccountLogin(folder, env);
  expect([endpoint.url, namespace]).toEqual(["https://[::1]:6443", "berth"]);
  expect(await endpoint.credentials.current()).toEqual({ token: "first" });
  for (const change of [(path) => writeFileSync(path, "second"), rmSync]) {
    change(join(folder, "token"));
    vi.advanceTimersByTime(61_000);
    expect(await endpoint.credentials.current()).toEqual({ token: "second" });
  }
  expect(() => serviceAccountLogin(folder, {})).toThrow("outside a pod");
});

const nodePlugin = (script, ...args) =>
  execPlugin.parse({ apiVersion, command: process.execPath, args: ["-e", script, ...args] });

test("a plugin runs once for all callers, and again when its credential expires", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const runs = join(temporaryFolder(), "runs");
  const status = { token: secret, expirationTimestamp: new Date(Date.now() + 60_000) };
  const script = `fs.appendFileSync(process.argv[1], "x"); console.log(process.argv[2])`;
  const printed = JSON.stringify({ kind: "ExecCredential", status });
  const credentials = pluginCredentials(nodePlugin(script, runs, printed), {});
  await Promise.all([credentials.current(), credentials.current()]);
  await credentials.current();
  expect(readFileSync(runs, "utf8")).toBe("x");
  vi.advanceTimersByTime(61_000);
  await credentials.current();
  expect(readFileSync(runs, "utf8")).toBe("xx");
});

test.each([
  ["failed (3)", nodePlugin(`console.error("${secret}"); process.exit(3)`)],
  ["did not print JSON", nodePlugin(`console.log("${secret}")`)],
  ["neither a token", nodePlugin(`console.log('{"kind":"ExecCredential","status":{}}')`)],
  ["no answer in 0.1 s", nodePlugin("setInterval(() => {}, 1000)"), 100],
  ["not found. Ask IT", { ...nodePlugin(secret), command: "./absent", installHint: "Ask IT" }],
])("a plugin's failure reads %j, and keeps the secret", async (message, plugin, timeoutMs) => {
  const error = await pluginCredentials(plugin, {}, timeoutMs).current().catch(inspect);
  expect(error).toContain(message);
  expect(error).not.toContain(secret);
});

test.each([
  ["tokenFile", { user: { tokenFile: "token" } }],
  ["client-key", { user: { "client-key": "key" } }],
  ["certificate-authority", { cluster: { "certificate-authority": "ca.crt" } }],
  ["exec", { user: { exec: { apiVersion: "client.authentication.k8s.io/v1", command: "true" } } }],
])("a kubeconfig from a Secret may not point outside itself with %s", (field, parts) => {
  const login = () => inlineLogin(aKubeconfig(parts), "the Secret");
  expect(login).toThrow(`the Secret: ${field} points outside the kubeconfig`);
});
