import { sameJson } from "../../core/json.ts";

/** What a client shows: a bearer token, a certificate with its key, or both. */
export type Credential = Readonly<{
  token?: string | undefined;
  cert?: string | undefined;
  key?: string | undefined;
}>;

export type Issued = Readonly<{ credential: Credential; expiresAt: number }>;

/** A credential that changes over time. Callers that need a new one at once share one renewal. */
export class Credentials {
  readonly #issue: () => Promise<Issued>;
  #issued: Issued | undefined;
  #renewal: Promise<Issued> | undefined;

  constructor(issue: () => Promise<Issued>) {
    this.#issue = issue;
  }

  async current(): Promise<Credential> {
    if (this.#issued && Date.now() < this.#issued.expiresAt) return this.#issued.credential;
    this.#renewal ??= this.#issue().finally(() => {
      this.#renewal = undefined;
    });
    this.#issued = await this.#renewal;
    return this.#issued.credential;
  }

  /** Another one to try after a 401, if there is another. */
  async insteadOf(refused: Credential): Promise<Credential | undefined> {
    if (this.#issued?.credential === refused) this.#issued = undefined;
    const next = await this.current();
    return sameJson(next, refused) ? undefined : next;
  }
}

/** The kubelet replaces a token at least two minutes before it expires. */
const rereadMs = 60_000;

/** From files that something else replaces. The first read is at once, so a fault shows early. */
export function rotating(read: () => Credential): Credentials {
  let credential = read();
  return new Credentials(async () => {
    try {
      credential = read();
      return { credential, expiresAt: Date.now() + rereadMs };
    } catch {
      // The files may be halfway through a replacement, and the last credential may still work.
      return { credential, expiresAt: Date.now() + 1000 };
    }
  });
}
