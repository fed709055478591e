import { setTimeout as sleep } from "node:timers/promises";
import { Turns } from "../../core/turns.ts";
import { Deadline } from "../kubernetes/deadline.ts";
import type { Cloud } from "./cloud.ts";
import { endpointOf, loginMessage, type Session, sessionIn } from "./keystone.ts";
import { type Call, Service, type ServiceOptions } from "./service.ts";
import { type Message, OpenStackError, type Reply, refusalOf, Transport } from "./transport.ts";

export type ClientOptions = Readonly<{
  /** Calls under way at once, over all services. */
  concurrency?: number;
  /** The deadline of a call. It starts with the call's turn, and covers login and retries. */
  timeoutMs?: number;
  retries?: number;
}>;

const passingFaults = new Set([429, 500, 502, 503, 504]);

/** Keystone may lock an account that keeps sending a wrong password. */
const refusedLoginPauseMs = 30_000;

/**
 * One login to one region. It connects on first use.
 *
 *     const cloud = new OpenStack(loadCloud("prod"));
 *     const volumes = cloud.service(["volumev3", "block-storage"]);
 *     await volumes.list({ path: "/volumes/detail", key: "volumes", item: volume });
 */
export class OpenStack {
  readonly #cloud: Cloud;
  readonly #transport: Transport;
  readonly #turns: Turns;
  readonly #timeoutMs: number;
  readonly #retries: number;
  #session: Session | undefined;
  #login: Promise<Session> | undefined;
  #refusal: Readonly<{ error: unknown; until: number }> | undefined;
  #isClosed = false;

  constructor(cloud: Cloud, options: ClientOptions = {}) {
    this.#cloud = cloud;
    this.#transport = new Transport(cloud.tls);
    this.#turns = new Turns(options.concurrency ?? 8);
    this.#timeoutMs = options.timeoutMs ?? 60_000;
    this.#retries = options.retries ?? 3;
  }

  /** A service by its type in the catalog, or by the first of several that is there. */
  service(type: string | readonly string[], options: ServiceOptions = {}): Service {
    const types = [type].flat();
    return new Service((call) => this.#turns.take(() => this.#call(types, call)), options);
  }

  close(): void {
    this.#isClosed = true;
    this.#transport.close();
  }

  async #call(types: readonly string[], call: Call): Promise<{ message: Message; reply: Reply }> {
    const { method = "GET", path, query = {}, body } = call;
    const deadline = new Deadline(call.timeoutMs ?? this.#timeoutMs, call.signal);
    try {
      for (let mayRenew = true; ; mayRenew = false) {
        deadline.signal.throwIfAborted();
        const session = this.#fresh() ?? (await deadline.race(this.#logIn()));
        const url = new URL(endpointOf(types, session, this.#cloud) + path);
        for (const [name, value] of Object.entries(query)) {
          if (value !== undefined) url.searchParams.set(name, String(value));
        }
        const headers = { ...call.headers, "x-auth-token": session.token };
        const message = { method, url, headers, body };
        const reply = await this.#persist(message, method === "GET", deadline);
        // A 401 means that nothing was done, so any call may be sent again.
        if (reply.status !== 401 || !mayRenew) return { message, reply };
        if (this.#session === session) this.#session = undefined;
      }
    } finally {
      deadline.end();
    }
  }

  #fresh(): Session | undefined {
    return this.#session && Date.now() < this.#session.renewAt ? this.#session : undefined;
  }

  /** Calls that need a token at the same time share one login. */
  #logIn(): Promise<Session> {
    this.#login ??= this.#fetchSession().finally(() => {
      this.#login = undefined;
    });
    return this.#login;
  }

  async #fetchSession(): Promise<Session> {
    if (this.#refusal && Date.now() < this.#refusal.until) throw this.#refusal.error;
    const deadline = new Deadline(this.#timeoutMs, undefined);
    try {
      const message = loginMessage(this.#cloud);
      const reply = await this.#persist(message, true, deadline);
      if (reply.status >= 300) throw refusalOf(message, reply);
      this.#session = sessionIn(reply, this.#cloud, Date.now());
      return this.#session;
    } catch (error) {
      if (OpenStackError.has(error, 401)) {
        this.#refusal = { error, until: Date.now() + refusedLoginPauseMs };
      }
      if (!this.#session) throw error;
      // An early renewal failed, but the token may still be good.
      this.#session = { ...this.#session, renewAt: Date.now() + refusedLoginPauseMs };
      return this.#session;
    } finally {
      deadline.end();
    }
  }

  /** A call that changes something is sent again only after a 429, which did nothing. */
  async #persist(message: Message, isRepeatable: boolean, deadline: Deadline): Promise<Reply> {
    for (let tries = 0; ; tries++) {
      if (this.#isClosed) throw new OpenStackError("the client is closed");
      let waitMs = 100 * 3 ** tries * (0.5 + Math.random() / 2);
      const isLast = () =>
        tries >= this.#retries || deadline.signal.aborted || waitMs >= deadline.leftMs;
      try {
        const reply = await this.#transport.send(message, deadline.signal);
        const mayPass = isRepeatable ? passingFaults.has(reply.status) : reply.status === 429;
        waitMs = Number(reply.headers["retry-after"]) * 1000 || waitMs;
        if (!mayPass || isLast()) return reply;
      } catch (error) {
        if (!isRepeatable || isLast()) throw error;
      }
      await sleep(waitMs, undefined, { signal: deadline.signal });
    }
  }
}
