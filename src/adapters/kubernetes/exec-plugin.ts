import { type ExecFileException, execFile } from "node:child_process";
import { z } from "zod";
import type { JsonObject } from "../../core/json.ts";
import { Credentials, type Issued } from "./credentials.ts";
import { checkedCredential, parseSecretly } from "./login-files.ts";

export const execPlugin = z.object({
  apiVersion: z.enum(["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"]),
  command: z.string().min(1),
  args: z.array(z.string()).default([]),
  env: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  installHint: z.string().optional(),
  provideClusterInfo: z.boolean().optional(),
  interactiveMode: z
    .enum(["Never", "IfAvailable"], "must be Never or IfAvailable, as a server has no terminal")
    .optional(),
});
type ExecPlugin = z.output<typeof execPlugin>;

const execCredential = z.object({
  kind: z.literal("ExecCredential"),
  status: z.object({
    token: z.string().optional(),
    clientCertificateData: z.string().optional(),
    clientKeyData: z.string().optional(),
    expirationTimestamp: z.iso.datetime({ offset: true }).optional(),
  }),
});

/** From a program that prints an ExecCredential. It runs again once that expires or is refused. */
export function pluginCredentials(
  plugin: ExecPlugin,
  cluster: JsonObject,
  timeoutMs = 20_000,
): Credentials {
  const name = `the exec plugin ${plugin.command}`;
  const spec = { interactive: false, cluster: plugin.provideClusterInfo ? cluster : undefined };
  const info = JSON.stringify({ apiVersion: plugin.apiVersion, kind: "ExecCredential", spec });
  const added = Object.fromEntries(plugin.env.map(({ name, value }) => [name, value]));
  const env = { ...process.env, ...added, KUBERNETES_EXEC_INFO: info };

  // Its arguments and both its outputs may hold secrets, so none of them is passed on.
  function explain({ code, killed, signal }: ExecFileException): string {
    if (code === "ENOENT") return `was not found. ${plugin.installHint ?? ""}`.trim();
    if (killed && !code) return `gave no answer in ${timeoutMs / 1000} s`;
    return `failed (${code ?? signal}); run it by hand to see why`;
  }

  const run = () =>
    new Promise<string>((resolve, reject) => {
      const options = { env, timeout: timeoutMs, killSignal: "SIGKILL" } as const;
      execFile(plugin.command, plugin.args, options, (error, output) =>
        error ? reject(new Error(`${name} ${explain(error)}`)) : resolve(output),
      ).stdin?.end();
    });
  return new Credentials(async () => issuedIn(await run(), name));
}

function issuedIn(output: string, name: string): Issued {
  let printed: unknown;
  try {
    printed = JSON.parse(output);
  } catch {
    throw new Error(`${name} did not print JSON`);
  }
  const { status } = parseSecretly(execCredential, printed, name);
  const { clientCertificateData: cert, clientKeyData: key, expirationTimestamp: end } = status;
  if (!status.token && !cert) throw new Error(`${name} gave neither a token nor a certificate`);
  return {
    credential: checkedCredential({ token: status.token || undefined, cert, key }, name),
    expiresAt: end ? Date.parse(end) : Number.POSITIVE_INFINITY,
  };
}
