import { LineCounter, parseAllDocuments } from "yaml";
import { z } from "zod";
import type { JsonObject } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { unknownName } from "../../core/problems.ts";
import { execPlugin } from "./exec-plugin.ts";
import { parseSecretly } from "./login-files.ts";

/** Tools write an empty string for a field that is not set. */
const text = z
  .string()
  .transform((value) => value || undefined)
  .optional();

const base64 = z
  .string()
  .regex(/^[A-Za-z0-9+/=\s]*$/, "must be base64")
  .transform((value) => Buffer.from(value, "base64").toString() || undefined)
  .optional();

const unsupported = (advice: string) =>
  z
    .unknown()
    .refine((value) => ['""', "[]", "{}"].includes(JSON.stringify(value)), {
      error: `is not supported; ${advice}`,
    })
    .optional();

/** Refuses an unknown field, as it may be one that narrows what the login is allowed to do. */
function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  // A missing space after the colon makes the value a part of the key.
  const describe = (key: string) =>
    unknownName("field", key.replace(/[^A-Za-z-].*/s, "…"), Object.keys(shape));
  const extensions = z.array(z.object({ name: z.string(), extension: z.unknown() })).optional();
  return z.strictObject(
    { ...shape, extensions },
    { error: (it) => (it.code === "unrecognized_keys" ? it.keys.map(describe).join("; ") : null) },
  );
}

const cluster = fields({
  server: z
    .url({ protocol: /^https?$/, error: "must be an address such as https://host:6443" })
    .refine((url) => !url.includes("@"), "basic auth is not supported; use a token"),
  "certificate-authority": text,
  "certificate-authority-data": base64,
  "tls-server-name": text,
  "insecure-skip-tls-verify": z.boolean().optional(),
  "disable-compression": z.boolean().optional(),
  "proxy-url": unsupported("Berth connects to the API server directly"),
});
export type Cluster = z.output<typeof cluster>;

const impersonation = unsupported("instead of impersonation, log in as that user");
const basicAuth = unsupported("instead of basic auth, use a token or a client certificate");

const user = fields({
  token: text,
  tokenFile: text,
  "client-certificate": text,
  "client-certificate-data": base64,
  "client-key": text,
  "client-key-data": base64,
  exec: execPlugin.optional(),
  "auth-provider": unsupported("use the provider's exec plugin"),
  as: impersonation,
  "as-uid": impersonation,
  "as-groups": impersonation,
  "as-user-extra": impersonation,
  username: basicAuth,
  password: basicAuth,
});
export type User = z.output<typeof user>;

const context = fields({ cluster: z.string(), user: text, namespace: text });

const entries = z.array(z.looseObject({ name: z.string() })).default([]);

const kubeconfig = z.object({
  "current-context": text,
  contexts: entries,
  clusters: entries,
  users: entries,
});

export type Context = Readonly<{ cluster: Cluster; user: User; namespace: string | undefined }>;

/** One context of a kubeconfig. The entries that it does not use may hold anything. */
export function contextIn(text: string, path: string, wanted?: string): Context {
  const config = parseSecretly(kubeconfig, documentIn(text, path), path);

  function entry<T>(what: "context" | "cluster" | "user", name: string, schema: z.ZodType<T>): T {
    const all = config[`${what}s`];
    const [found, twin]: JsonObject[] = all.filter((it) => it.name === name);
    const names = all.map((it) => it.name);
    if (!found) throw new Error(`${path}: ${unknownName(what, name, names)}`);
    const where = `${path}: ${what} "${name}"`;
    if (twin) throw new Error(`${where} is there twice`);
    const { name: _, [what]: body = {}, ...beside } = found;
    if (Object.keys(beside).length > 0) {
      throw new Error(`${where}: its fields must be indented under "${what}:"`);
    }
    return parseSecretly(schema, body, where);
  }

  const name = wanted || config["current-context"];
  if (!name) throw new Error(`${path} has no current-context; set one, or name a context`);
  const chosen = entry("context", name, context);
  return {
    cluster: entry("cluster", chosen.cluster, cluster),
    user: chosen.user ? entry("user", chosen.user, user) : {},
    namespace: chosen.namespace,
  };
}

/** The parser's own messages quote the text, so only their codes are shown. */
function documentIn(text: string, path: string): unknown {
  const lineCounter = new LineCounter();
  const source = text.replace(/\r\n?/g, "\n");
  // Kubernetes reads YAML 1.1, in which `yes` is a boolean.
  const documents = parseAllDocuments(source, { lineCounter, version: "1.1", logLevel: "error" });
  const values = documents.flatMap((document): unknown[] => {
    const [error] = document.errors;
    if (error) {
      const { line } = lineCounter.linePos(error.pos[0]);
      const fault = faultIn(source.split("\n")[line - 1] ?? "", error.code);
      throw new Error(`${path}:${line}: invalid YAML: ${fault}`);
    }
    try {
      return [document.toJS({ maxAliasCount: limits.yamlAliases })].filter((it) => it !== null);
    } catch {
      throw new Error(`${path}: invalid YAML: an alias is unknown, or expands too far`);
    }
  });
  if (values.length === 1) return values[0];
  throw new Error(`${path} must hold one YAML document, not ${values.length}`);
}

function faultIn(line: string, code: string): string {
  if (line.trimStart().startsWith("```")) return "this is a Markdown fence; remove the line";
  if (line.includes("\u00a0")) return "this line has a no-break space; type a plain one";
  return code.toLowerCase().replaceAll("_", " ");
}
