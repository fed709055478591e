import { createHash } from "node:crypto";
import { isSendable, tokenLines } from "../runtime/cli/token-file.ts";
import { type Caller, roles } from "../runtime/http/route.ts";

const digestOf = (token: string) => createHash("sha256").update(token).digest("base64");

/** Nothing limits how fast a caller may guess, so the length has to. */
const minTokenLength = 16;

export const bearerIn = (header = "") => /^Bearer +(\S+)$/i.exec(header)?.[1];

/** Bearer tokens, looked up by digest so that the time taken tells nothing about them. */
export class Tokens {
  readonly #callers = new Map<string, Caller>();
  /** Replicas with the same tokens derive the same one. It has the role of a scheduler. */
  #peerToken = "";

  get size(): number {
    return this.#callers.size;
  }

  callerWith(token: string): Caller | undefined {
    return this.#callers.get(digestOf(token));
  }

  /** The header for a call that is passed on: the caller's own, unless its network let it in. */
  onBehalfOf(authorization: string | undefined): string | undefined {
    if (this.size === 0 || this.callerWith(bearerIn(authorization) ?? "")) return authorization;
    return `Bearer ${this.#peerToken}`;
  }

  /** Reads lines of `TOKEN [ROLE [HOST]]`. No error quotes a line: any word may be the token. */
  read(text: string, source: string): void {
    const before = this.size;
    for (const { line, token, rest } of tokenLines(text)) {
      const [roleName = "operator", host] = rest;
      const fault = (message: string) => new Error(`${source}:${line}: ${message}`);
      const role = roles.find((it) => it === roleName);
      if (!role) throw fault(`write TOKEN [ROLE [HOST]], with a role of ${roles.join(", ")}`);
      if (rest.length > 2 || (role === "agent") !== (host !== undefined)) {
        throw fault("an agent's token, and no other, is followed by the name of its host");
      }
      if (!isSendable(token)) throw fault("a token must be printable ASCII");
      // Either would quietly make an operator's token: "$UNSET reader", and "token,reader".
      if (roles.some((it) => token.split(/[,;:=]/).includes(it))) {
        throw fault("write the token first, then a space, then its role");
      }
      if (token.length < minTokenLength) {
        const advice = "make one with: openssl rand -hex 32";
        throw fault(`a token must have at least ${minTokenLength} characters; ${advice}`);
      }
      if (this.callerWith(token)) throw fault("this token is there twice");
      this.#callers.set(digestOf(token), { role, host });
    }
    if (this.size === before) throw new Error(`${source} holds no token`);
    this.#peerToken = digestOf(`peer ${[...this.#callers.keys()].sort()}`);
    this.#callers.set(digestOf(this.#peerToken), { role: "scheduler" });
  }
}
