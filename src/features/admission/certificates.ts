import { createPrivateKey, X509Certificate } from "node:crypto";
import { isIP } from "node:net";

export type KeyPair = Readonly<{ cert: string; key: string }>;

/**
 * Each certificate is its own CA, and all three are published. The next one has thus been trusted
 * for a year when it comes into use, and replicas need not switch at the same moment.
 */
export type KeyRing = Readonly<{ previous: string | undefined; current: KeyPair; next: KeyPair }>;

const day = 86_400_000;
const lifeMs = 365 * day;
const retireMs = 90 * day;

async function issue(hosts: readonly string[], now: number, expiresAt: number): Promise<KeyPair> {
  const { generate } = await import("selfsigned");
  const altNames = hosts.map((host) =>
    isIP(host) ? { type: 7 as const, ip: host } : { type: 2 as const, value: host },
  );
  // Each has a name of its own, as a verifier looks its issuer up by name.
  const pems = await generate([{ name: "commonName", value: `berth-webhook-${expiresAt}` }], {
    keyType: "ec",
    algorithm: "sha256",
    notBeforeDate: new Date(now - day),
    notAfterDate: new Date(expiresAt),
    extensions: [
      { name: "basicConstraints", cA: false },
      { name: "extKeyUsage", serverAuth: true },
      { name: "subjectAltName", altNames },
    ],
  });
  return { cert: pems.cert, key: pems.private };
}

/** 0 for a pair that cannot serve these hosts. */
function expiryOf({ cert, key }: KeyPair, hosts: readonly string[]): number {
  try {
    const parsed = new X509Certificate(cert);
    const fits = hosts.every((host) =>
      isIP(host) ? parsed.checkIP(host) : parsed.checkHost(host),
    );
    return fits && parsed.checkPrivateKey(createPrivateKey(key)) ? Date.parse(parsed.validTo) : 0;
  } catch {
    return 0;
  }
}

/** The same ring if it is still good for these hosts, and else the one to follow it. */
export async function renewed(
  ring: KeyRing | undefined,
  hosts: readonly string[],
  now: number,
): Promise<KeyRing> {
  const isGood = (pair: KeyPair) => expiryOf(pair, hosts) > now + retireMs;
  const successorOf = (pair: KeyPair) => issue(hosts, now, expiryOf(pair, hosts) + lifeMs);
  if (ring && isGood(ring.current) && isGood(ring.next)) return ring;
  if (ring && isGood(ring.current)) return { ...ring, next: await successorOf(ring.current) };
  const current = ring && isGood(ring.next) ? ring.next : await issue(hosts, now, now + lifeMs);
  return { previous: ring?.current.cert, current, next: await successorOf(current) };
}

export function bundleOf({ previous, current, next }: KeyRing): string {
  return [current.cert, next.cert, previous ?? ""].map((pem) => pem.trim()).join("\n");
}
