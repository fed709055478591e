import { z } from "zod";
import { notFound, retryingConflicts } from "../../adapters/store/api-error.ts";
import type { Store } from "../../adapters/store/store.ts";
import type { KindName, Resource } from "../../core/resources/kind.ts";
import { secretKind } from "../../core/resources/secret.ts";
import { bundleOf, type KeyPair, type KeyRing, renewed } from "./certificates.ts";

const configurationKind: KindName = {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "ValidatingWebhookConfiguration",
  plural: "validatingwebhookconfigurations",
};

const mutatingKind: KindName = {
  ...configurationKind,
  kind: "MutatingWebhookConfiguration",
  plural: "mutatingwebhookconfigurations",
};

const webhooksOf = z.array(
  z.looseObject({
    clientConfig: z.looseObject({
      url: z.url().optional(),
      service: z.looseObject({ name: z.string(), namespace: z.string() }).optional(),
      caBundle: z.string().optional(),
    }),
  }),
);

const encode = (text: string) => Buffer.from(text).toString("base64");

function ringIn(secret: Resource | undefined): KeyRing | undefined {
  const { data = {} } = secret ? secretKind.schema.parse(secret) : {};
  const read = (file: string) => Buffer.from(data[file] ?? "", "base64").toString();
  const pair = (name: string) => ({ cert: read(`${name}.crt`), key: read(`${name}.key`) });
  if (!data["tls.crt"]) return undefined;
  return { previous: read("previous.crt"), current: pair("tls"), next: pair("next") };
}

function dataOf({ previous = "", current, next }: KeyRing) {
  return {
    "tls.crt": encode(current.cert),
    "tls.key": encode(current.key),
    "next.crt": encode(next.cert),
    "next.key": encode(next.key),
    "previous.crt": encode(previous),
  };
}

/**
 * Gives the certificate to serve, once the Secret of this name has good ones and the webhook
 * configuration of this name trusts them. Any replica may run it at any time.
 */
export function ensureTrust(store: Store, name: string, namespace: string): Promise<KeyPair> {
  return retryingConflicts(async () => {
    const ref = { kind: configurationKind, name };
    const configuration = await store.get(ref);
    if (!configuration) throw notFound(ref);
    const webhooks = webhooksOf.parse(configuration.webhooks ?? []);
    const hosts = webhooks.map(({ clientConfig: { url = "", service } }) =>
      service
        ? `${service.name}.${service.namespace}.svc`
        : new URL(url).hostname.replace(/^\[|\]$/g, ""),
    );

    const secret = await store.get({ kind: secretKind, name, namespace });
    const stored = ringIn(secret);
    const ring = await renewed(stored, [...new Set(hosts)], Date.now());
    if (ring !== stored) {
      const blank = { apiVersion: "v1", kind: "Secret", metadata: { name, namespace } };
      const wanted = { ...(secret ?? blank), data: dataOf(ring) };
      await (secret ? store.replace(secretKind, wanted) : store.create(secretKind, wanted));
    }

    await trust(store, configurationKind, configuration, encode(bundleOf(ring)));
    return ring.current;
  });
}

/** Makes the mutating configuration of this name, if there is one, trust what the other does. */
export function shareTrust(store: Store, name: string): Promise<void> {
  return retryingConflicts(async () => {
    const mutating = await store.get({ kind: mutatingKind, name });
    const validating = mutating && (await store.get({ kind: configurationKind, name }));
    const caBundle = webhooksOf.parse(validating?.webhooks ?? [])[0]?.clientConfig.caBundle;
    if (mutating && caBundle) await trust(store, mutatingKind, mutating, caBundle);
  });
}

async function trust(store: Store, kind: KindName, configuration: Resource, caBundle: string) {
  const webhooks = webhooksOf.parse(configuration.webhooks ?? []);
  if (webhooks.every(({ clientConfig }) => clientConfig.caBundle === caBundle)) return;
  const trusting = webhooks.map((it) => ({
    ...it,
    clientConfig: { ...it.clientConfig, caBundle },
  }));
  await store.replace(kind, { ...configuration, webhooks: trusting });
}
