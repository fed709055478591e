import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { LineCounter, parseAllDocuments } from "yaml";
import { isObject, type JsonObject, mergePatch, own } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { quote, unknownName } from "../../core/problems.ts";
import { pastingFault } from "../../core/text.ts";
import { readText } from "../files.ts";
import { checkedCa, checkedCredential } from "../kubernetes/login-files.ts";
import type { Cloud, Login, Reference, Scope, Tls } from "./cloud.ts";

// All of this handles secrets, so no message quotes a value.

type Environment = Readonly<Record<string, string | undefined>>;

/** The name under which OpenStack's own tools know the cloud of the `OS_*` variables. */
const environmentCloud = "envvars";

/** One cloud's settings, and how to tell its owner about one of them. */
type Source = Readonly<{
  values: ReadonlyMap<string, string>;
  folder: string;
  describe(key: string): string;
}>;

/** Finds a cloud as the `openstack` command does: in clouds.yaml and secure.yaml, or `OS_*`. */
export function loadCloud(name: string, env: Environment = process.env): Cloud {
  const source = name === environmentCloud ? fromEnvironment(env) : fromFiles(name, env);
  const { values, describe } = source;
  const authUrl = required(source, "auth_url");
  if (!/^https?:\/\/[^@\s]+$/.test(authUrl) || !URL.canParse(authUrl)) {
    throw new Error(`${describe("auth_url")} must be an address such as https://keystone:5000/v3`);
  }
  const overrides = [...values].flatMap(([key, url]) => {
    const type = /^(.+)_endpoint_override$/.exec(key)?.[1];
    return type ? [[type.replaceAll("_", "-"), url] as const] : [];
  });
  return {
    authUrl,
    login: loginOf(source),
    region: values.get("region_name"),
    interface: (values.get("interface") ?? values.get("endpoint_type"))?.replace(/URL$/, ""),
    tls: tlsOf(source),
    endpoints: Object.fromEntries(overrides),
  };
}

function fromEnvironment(env: Environment): Source {
  const values = new Map<string, string>();
  for (const [key, value] of Object.entries(env)) {
    if (key.startsWith("OS_") && value) values.set(key.slice(3).toLowerCase(), value);
  }
  return { values, folder: ".", describe: (key) => `OS_${key.toUpperCase()}` };
}

const secrets = ["password", "application_credential_secret"];

function fromFiles(name: string, env: Environment): Source {
  const configHome = env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config");
  const folders = [".", join(configHome, "openstack"), "/etc/openstack"];
  const find = (base: string) =>
    folders
      .flatMap((folder) => ["yaml", "yml", "json"].map((it) => join(folder, `${base}.${it}`)))
      .find((path) => existsSync(path));
  const file = env.OS_CLIENT_CONFIG_FILE || find("clouds");
  if (!file) {
    throw new Error(
      `no clouds.yaml in ${folders.join(", ")}; set OS_CLIENT_CONFIG_FILE, ` +
        `or name the cloud "${environmentCloud}" to use the OS_* variables`,
    );
  }
  const secureFile = env.OS_CLIENT_SECURE_FILE || find("secure");
  const clouds = mergePatch(cloudsIn(file), secureFile ? cloudsIn(secureFile) : {});
  const entry = own(clouds, name);
  if (!isObject(entry)) {
    throw new Error(`${file}: ${unknownName("cloud", name, Object.keys(clouds))}`);
  }
  const describe = (key: string) => `${file}: ${key} of the cloud ${quote(name)}`;
  const [region] = Array.isArray(entry.regions) ? entry.regions : [];
  const flat = {
    region_name: isObject(region) ? region.name : region,
    ...entry,
    ...(isObject(entry.auth) ? entry.auth : {}),
  };
  const values = new Map<string, string>();
  for (const [written, value] of Object.entries(flat)) {
    const key = written.replaceAll("-", "_");
    if (typeof value !== "string" || value === "") continue;
    if (secrets.includes(key) || !/^(~|null)$/i.test(value)) values.set(key, value);
  }
  // The file that Horizon hands out has no password.
  for (const key of secrets) {
    const secret = env[`OS_${key.toUpperCase()}`];
    if (secret && !values.has(key)) values.set(key, secret);
  }
  return { values, folder: dirname(file), describe };
}

function cloudsIn(file: string): JsonObject {
  const lineCounter = new LineCounter();
  // Every value stays text, so that a password of 007 is not the number 7.
  const options = { schema: "failsafe", merge: true, lineCounter, logLevel: "silent" } as const;
  const text = readText(file).replace(/\r\n?/g, "\n");
  const documents = [...parseAllDocuments(text, options)];
  const [error] = documents.flatMap((document) => document.errors);
  if (error) {
    const { line } = lineCounter.linePos(error.pos[0]);
    const fault = `invalid YAML (${error.code.toLowerCase().replaceAll("_", " ")})`;
    const pasted = pastingFault(text.slice(lineCounter.lineStarts[line - 1]));
    throw new Error(`${file}:${line}: ${pasted ?? fault}`);
  }
  try {
    const root: unknown = documents[0]?.toJS({ maxAliasCount: limits.yamlAliases });
    return isObject(root) && isObject(root.clouds) ? root.clouds : {};
  } catch {
    throw new Error(`${file}: an alias cannot be resolved; quote a value that starts with *`);
  }
}

function required({ values, describe }: Source, key: string): string {
  const value = values.get(key);
  if (value === undefined) throw new Error(`${describe(key)} is not set`);
  return value;
}

function loginOf(source: Source): Login {
  const { values, describe } = source;
  const type = values.get("auth_type")?.toLowerCase();
  const hasCredential = values.has("application_credential_secret");
  if (type ? type === "v3applicationcredential" : hasCredential) {
    const name = values.get("application_credential_name");
    return {
      kind: "application-credential",
      credential:
        name && !values.has("application_credential_id")
          ? { name, user: userOf(source) }
          : { id: required(source, "application_credential_id") },
      secret: required(source, "application_credential_secret"),
    };
  }
  if (type && type !== "password" && type !== "v3password") {
    throw new Error(`${describe("auth_type")} must be password or v3applicationcredential`);
  }
  const user = userOf(source);
  return { kind: "password", user, password: required(source, "password"), scope: scopeOf(source) };
}

function referenceOf({ values }: Source, what: string): Reference | undefined {
  const id = values.get(`${what}_id`);
  const name = values.get(`${what}_name`);
  return id ? { id } : name ? { name } : undefined;
}

function domainOf(source: Source, owner: "user" | "project"): Reference {
  const other = owner === "user" ? "project" : "user";
  const named = [`${owner}_domain`, "domain", "default_domain", `${other}_domain`];
  return named.map((it) => referenceOf(source, it)).find(Boolean) ?? { id: "default" };
}

function userOf(source: Source): Reference {
  const id = source.values.get("user_id");
  return id ? { id } : { name: required(source, "username"), domain: domainOf(source, "user") };
}

function scopeOf(source: Source): Scope {
  if (source.values.has("system_scope")) return { system: { all: true } };
  const project = referenceOf(source, "project") ?? referenceOf(source, "tenant");
  if (project?.id) return { project };
  const domain = referenceOf(source, "domain");
  if (domain && !project) return { domain };
  const name = project?.name ?? required(source, "project_name");
  return { project: { name, domain: domainOf(source, "project") } };
}

function tlsOf({ values, folder, describe }: Source): Tls {
  const read = (key: string) => {
    const path = values.get(key)?.replace(/^~(?=\/)/, homedir());
    return path && readText(resolve(folder, path));
  };
  const flag = (key: string) => {
    const value = values.get(key);
    if (value === undefined) return undefined;
    if (/^(true|yes|on|1)$/i.test(value)) return true;
    if (/^(false|no|off|0)$/i.test(value)) return false;
    throw new Error(`${describe(key)} must be true or false`);
  };
  const ca = read("cacert");
  const bundle = read("cert");
  // One file may hold both the certificate and its key.
  const { cert, key } = checkedCredential(
    { cert: bundle, key: read("key") ?? bundle },
    describe("cert"),
  );
  return {
    ca: ca === undefined ? undefined : checkedCa(ca, describe("cacert")),
    cert,
    key,
    rejectUnauthorized: flag("verify") !== false && flag("insecure") !== true,
  };
}
