type Params = Readonly<Record<string, string | number | boolean | undefined>>;

type Call = Readonly<{
  method?: "GET" | "POST" | "DELETE";
  query?: Params;
  body?: unknown;
  signal?: AbortSignal;
  timeoutMs?: number;
  token?: string;
}>;

/** The server answered, and said no. */
export class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export class Unreachable extends Error {}

export const hasStatus = (error: unknown, status: number) =>
  error instanceof Refused && error.status === status;

const tokenKey = "berth-token";

/** It lasts as long as the tab. No cookie holds it, so no other page can make use of it. */
export const storedToken = {
  get: () => sessionStorage.getItem(tokenKey) ?? undefined,
  set: (token: string) => sessionStorage.setItem(tokenKey, token),
  clear: () => sessionStorage.removeItem(tokenKey),
};

export function withQuery(path: string, params: Params = {}): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]) => [name, `${value}`])).toString();
  return query ? `${path}?${query}` : path;
}

export async function callForText(path: string, options: Call = {}): Promise<string> {
  const { method, query, body, signal, timeoutMs = 30_000, token = storedToken.get() } = options;
  const deadline = AbortSignal.timeout(timeoutMs);
  const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
  if (body !== undefined) headers.set("content-type", "application/json");
  const lost = (cause: unknown): never => {
    throw signal?.aborted ? cause : new Unreachable("the server does not answer", { cause });
  };
  const response = await fetch(withQuery(path, query), {
    method: method ?? (body === undefined ? "GET" : "POST"),
    headers,
    body: JSON.stringify(body),
    cache: "no-store",
    signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
  }).catch(lost);
  const text = await response.text().catch(lost);
  if (response.ok) return text;
  throw failureOf(response.status, text);
}

/** The server that answers is the one that served this page, so its types can be trusted. */
export async function call<T>(path: string, options?: Call): Promise<T> {
  return JSON.parse(await callForText(path, options));
}

/** Berth fails with a Status. Anything else comes from a proxy that could not reach it. */
function failureOf(status: number, text: string): Error {
  try {
    const { message } = JSON.parse(text);
    if (typeof message === "string") return new Refused(status, message);
  } catch {}
  return new Unreachable(`something on the way to the server answered ${status}`);
}
