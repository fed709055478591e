import { X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import type { z } from "zod";
import { withoutNulls } from "../../core/json.ts";
import { describeProblem } from "../../core/problems.ts";
import type { Credential } from "./credentials.ts";

// All of this handles secrets, so no message quotes a value.

/** Parses with zod's own messages, which name types and never values. */
export function parseSecretly<T>(schema: z.ZodType<T>, input: unknown, where: string): T {
  const { data, error } = schema.safeParse(withoutNulls(input));
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) => ({ path: path.join("."), message }));
  throw new Error(`${where}: ${problems.map(describeProblem).join("; ")}`);
}

export function checkedCa(pem: string, where: string): string {
  try {
    new X509Certificate(pem);
    return pem;
  } catch {
    throw new Error(`${where} holds no PEM certificate`);
  }
}

export function checkedCredential({ token, cert, key }: Credential, where: string): Credential {
  if (token !== undefined && !/^[!-~]+$/.test(token.trim())) {
    throw new Error(`${where}: the token must be one word of printable ASCII`);
  }
  if (Boolean(cert) !== Boolean(key)) {
    throw new Error(`${where}: a client certificate and its key are needed together`);
  }
  try {
    if (cert) createSecureContext({ cert, key });
  } catch {
    throw new Error(`${where}: the client certificate and key are not a pair in unencrypted PEM`);
  }
  return { token: token?.trim(), cert, key };
}
