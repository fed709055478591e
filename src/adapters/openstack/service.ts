import { z } from "zod";
import { isObject, own } from "../../core/json.ts";
import { check, describeProblem, type Path } from "../../core/problems.ts";
import { type Message, OpenStackError, type Reply, reasonIn, refusalOf } from "./transport.ts";

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

export type Call = Readonly<{
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Below the service's address in the catalog. */
  path: string;
  query?: Query | undefined;
  headers?: Readonly<Record<string, string>>;
  body?: unknown;
  signal?: AbortSignal | undefined;
  timeoutMs?: number;
}>;

export type Listing<T> = Call &
  Readonly<{
    /** The key that holds the list: `servers`. */
    key: string;
    item: z.ZodType<T>;
    /**
     * - `links` (the default): follows a next link in any service's style, if there is one.
     * - `offset`: counts on until a page is empty, as a server may cap `limit` unasked.
     */
    paging?: "links" | "offset";
  }>;

/**
 * `{ service: "compute", wanted: "2.87", least: "2.53" }`. An older service gets its newest
 * version, unless that is below `least`.
 */
type Microversion = Readonly<{ service: string; wanted: string; least?: string }>;

export type ServiceOptions = Readonly<{ microversion?: Microversion }>;

type Send = (call: Call) => Promise<{ message: Message; reply: Reply }>;

function versionHeaders({ service, wanted }: Microversion): Record<string, string> {
  return {
    "openstack-api-version": `${service} ${wanted}`,
    // Manila does not read the common header.
    ...(service === "share" && { "x-openstack-manila-api-version": wanted }),
  };
}

const isOlder = (a: string, b: string) => a.localeCompare(b, "en", { numeric: true }) < 0;

/** One service of the catalog. Any answer but a success throws an {@link OpenStackError}. */
export class Service {
  readonly #send: Send;
  #version: Microversion | undefined;
  #clockAheadMs = 0;

  constructor(send: Send, { microversion }: ServiceOptions) {
    this.#send = send;
    this.#version = microversion;
  }

  /** The time by the service's own clock, which filters such as `changes-since` go by. */
  now(): number {
    return Date.now() + this.#clockAheadMs;
  }

  async call(call: Call): Promise<Reply> {
    const version = this.#version;
    const headers = version && versionHeaders(version);
    const { message, reply } = await this.#send({
      ...call,
      headers: { ...headers, ...call.headers },
    });
    this.#clockAheadMs = Date.parse(reply.headers.date ?? "") - Date.now() || 0;
    if (reply.status < 300) return reply;
    const newest = reply.status === 406 ? newestIn(reply.body) : undefined;
    if (!version || !newest || !isOlder(newest, version.wanted)) throw refusalOf(message, reply);
    if (version.least && isOlder(newest, version.least)) {
      const needs = `Berth needs ${version.least} or newer`;
      throw new OpenStackError(`${version.service} offers microversion ${newest}; ${needs}`, 406);
    }
    this.#version = { ...version, wanted: newest };
    return this.call(call);
  }

  async get<T>(schema: z.ZodType<T>, call: Call): Promise<T> {
    return parsed(schema, (await this.call(call)).body, call, []);
  }

  /** Like `get`, with undefined for a 404. */
  find<T>(schema: z.ZodType<T>, call: Call): Promise<T | undefined> {
    return this.get(schema, call).catch((error: unknown) => {
      if (OpenStackError.has(error, 404)) return undefined;
      throw error;
    });
  }

  /** Every item, or an error: never a part of the list. */
  async list<T>(listing: Listing<T>): Promise<T[]> {
    const pages: T[][] = [];
    for await (const page of this.pages(listing)) pages.push(page);
    return pages.flat();
  }

  async *pages<T>(listing: Listing<T>): AsyncGenerator<T[]> {
    const { key, item, paging = "links" } = listing;
    const seen = new Set<string>();
    let query = listing.query;
    for (let offset = 0; ; ) {
      const { body } = await this.call({ ...listing, query });
      const raw = parsed(anyList, isObject(body) ? own(body, key) : undefined, listing, [key]);
      offset += raw.length;
      const next = paging === "links" ? nextIn(body, key) : raw.length > 0 && { offset };
      const position = JSON.stringify(paging === "links" ? next : raw);
      if (next && seen.has(position)) throw new OpenStackError(`${listing.path} repeats a page`);
      seen.add(position);
      yield raw.map((it, index) => parsed(item, it, listing, [key, index]));
      if (!next) return;
      query = { ...listing.query, ...next };
    }
  }
}

const anyList = z.array(z.unknown());

function parsed<T>(schema: z.ZodType<T>, value: unknown, { path }: Call, at: Path): T {
  const checked = check(schema, value, at);
  if (checked.ok) return checked.value;
  const problems = checked.problems.slice(0, 3).map(describeProblem).join("; ");
  throw new OpenStackError(`${path} gave an unexpected answer: ${problems}`);
}

const versionRefusal = z.object({ errors: z.array(z.object({ max_version: z.string() })) });

function newestIn(body: unknown): string | undefined {
  const stated = versionRefusal.safeParse(body).data?.errors[0]?.max_version;
  return stated ?? /maximum is (\d+\.\d+)/i.exec(reasonIn(body) ?? "")?.[1];
}

/** Only the link's query counts: behind a proxy its host is often wrong, and gets no token. */
function nextIn(body: unknown, key: string): Query | undefined {
  if (!isObject(body)) return undefined;
  const links = own(body, `${key}_links`) ?? body.links;
  const link: unknown = Array.isArray(links)
    ? links.find((it: unknown) => isObject(it) && it.rel === "next")
    : undefined;
  const href = isObject(link) ? link.href : isObject(links) ? links.next : body.next;
  if (typeof href !== "string" || !href) return undefined;
  return Object.fromEntries(new URLSearchParams(href.slice(href.indexOf("?") + 1)));
}
