import { z } from "zod";
import { checkedCa, checkedCredential } from "../../adapters/kubernetes/login-files.ts";
import { OpenStack } from "../../adapters/openstack/client.ts";
import type { Cloud, Tls } from "../../adapters/openstack/cloud.ts";
import type { PrometheusServer } from "../../adapters/prometheus/client.ts";
import { hasReason } from "../../adapters/store/api-error.ts";
import type { Store } from "../../adapters/store/store.ts";
import { sameJson } from "../../core/json.ts";
import { messageOf } from "../../core/problems.ts";
import type { OpenStackSource, SecretRef } from "../../core/resources/datasource.ts";
import { secretKind } from "../../core/resources/secret.ts";

// All of this handles secrets, so no message quotes a value.

/** A failure before any call, with the reason that its condition gives. */
export class LoginProblem extends Error {
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
  }
}

type Keys = Readonly<{ where: string; get(key: string): string | undefined }>;

function required({ where, get }: Keys, key: string): string {
  const value = get(key);
  if (value === undefined) throw new Error(`${where} has no key ${key}`);
  return value;
}

function urlIn(keys: Keys, example: string): string {
  const url = required(keys, "url");
  if (/^https?:\/\/[^@?#\s]+$/.test(url) && URL.canParse(url)) return url;
  throw new Error(`the url in ${keys.where} must be an address such as ${example}`);
}

function trustIn(keys: Keys): Tls {
  const ca = keys.get("cacert");
  return { ca: ca && checkedCa(ca, `cacert in ${keys.where}`) };
}

function prometheusIn(keys: Keys): PrometheusServer {
  const server = { url: urlIn(keys, "http://prometheus:9090"), tls: trustIn(keys) };
  const [token, username] = [keys.get("token"), keys.get("username")];
  if (token) return { ...server, authorization: `Bearer ${token}` };
  if (!username) return server;
  const pair = Buffer.from(`${username}:${required(keys, "password")}`);
  return { ...server, authorization: `Basic ${pair.toString("base64")}` };
}

function cloudIn(keys: Keys): Cloud {
  const authUrl = urlIn(keys, "https://keystone:5000/v3");
  const named = (name: string, domain: string) => ({
    name: required(keys, name),
    domain: { name: keys.get(domain) ?? "Default" },
  });
  const id = keys.get("applicationCredentialID");
  return {
    authUrl,
    interface: keys.get("availability"),
    region: keys.get("region"),
    tls: trustIn(keys),
    login: id
      ? {
          kind: "application-credential",
          credential: { id },
          secret: required(keys, "applicationCredentialSecret"),
        }
      : {
          kind: "password",
          user: named("username", "userDomainName"),
          password: required(keys, "password"),
          scope: { project: named("projectName", "projectDomainName") },
        },
  };
}

function certificateIn(keys: Keys): Tls {
  const pair = { cert: required(keys, "cert"), key: required(keys, "key") };
  const { cert, key } = checkedCredential(pair, keys.where);
  return { cert, key, ...(keys.get("selfSigned") === "true" && { rejectUnauthorized: false }) };
}

const secretData = z.object({ data: z.record(z.string(), z.string()).default({}) });

type Parts = Readonly<{ store: Store; namespace: string; cloud: Cloud | undefined }>;

/**
 * Clients for Datasources. Those with the same Secrets share one, and so share a token, a bound
 * on calls, and the pause after a wrong password.
 */
export class Logins {
  readonly #parts: Parts;
  readonly #clients = new Map<string, Readonly<{ cloud: Cloud; client: OpenStack }>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Reads the Secrets each time: a permission by name allows no watch over them all. */
  async clientFor({ service, secretRef }: OpenStackSource, ssoRef: SecretRef | undefined) {
    const keystone = "KeystoneAuthenticationFailed";
    const base = secretRef ? await this.#read(secretRef, cloudIn, keystone) : this.#parts.cloud;
    if (!base) {
      const message = "spec.openstack.secretRef is not set, and the server runs without --cloud";
      throw new LoginProblem(keystone, message);
    }
    const sso = await this.#certificate(ssoRef);
    // Cortex does so, and a catalog that is made for it may have no other endpoint of these.
    const isPublic = secretRef && (service === "identity" || service === "limes");
    const wanted = (!isPublic && base.interface) || "public";
    const cloud = { ...base, interface: wanted, tls: { ...base.tls, ...sso } };

    const key = JSON.stringify([secretRef, ssoRef, wanted]);
    const known = this.#clients.get(key);
    if (known && sameJson(known.cloud, cloud)) return known.client;
    known?.client.close();
    const client = new OpenStack(cloud);
    this.#clients.set(key, { cloud, client });
    return client;
  }

  async prometheusFor(ref: SecretRef, ssoRef: SecretRef | undefined): Promise<PrometheusServer> {
    const server = await this.#read(ref, prometheusIn, "MissingPrometheusURL");
    return { ...server, tls: { ...server.tls, ...(await this.#certificate(ssoRef)) } };
  }

  close(): void {
    for (const { client } of this.#clients.values()) client.close();
    this.#clients.clear();
  }

  async #certificate(ref: SecretRef | undefined): Promise<Tls | undefined> {
    return ref && this.#read(ref, certificateIn, "SSOAuthenticationFailed");
  }

  async #read<T>(ref: SecretRef, interpret: (keys: Keys) => T, reason: string): Promise<T> {
    const { name } = ref;
    if (!name) throw new LoginProblem(reason, "the reference to its Secret has no name");
    const namespace = ref.namespace || this.#parts.namespace;
    const where = `the Secret ${namespace}/${name}`;
    try {
      const secret = await this.#parts.store.get({ kind: secretKind, name, namespace });
      if (!secret) throw new Error(`${where} does not exist`);
      const data = new Map(Object.entries(secretData.parse(secret).data));
      // A value from `echo` or a file ends in a newline.
      const get = (key: string) =>
        Buffer.from(data.get(key) ?? "", "base64")
          .toString()
          .replace(/\r?\n$/, "") || undefined;
      return interpret({ where, get });
    } catch (error) {
      const denial = `Berth may not read ${where}; name it in the chart's datasources.secrets`;
      throw new LoginProblem(reason, hasReason(error, "Forbidden") ? denial : messageOf(error));
    }
  }
}
