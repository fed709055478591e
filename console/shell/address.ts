import { navigate, usePathname, useSearch } from "wouter/use-browser-location";
import { withQuery } from "../api/client.ts";
import type { SchedulingDomain } from "../api/types.ts";

type Query = Readonly<Record<string, string | undefined>>;

const withoutBlanks = (query: Query): Query =>
  Object.fromEntries(Object.entries(query).filter(([, value]) => value));

const at = (page: string, query: Query = {}) => withQuery(`/console/${page}`, withoutBlanks(query));
const unlessDefault = (domain?: SchedulingDomain) => (domain === "nova" ? undefined : domain);

/** Every address of the console. All that a page shows follows from its address. */
export const to = {
  fleet: (query?: Query) => at("fleet", query),
  host: (name: string, domain?: SchedulingDomain) =>
    at(`fleet/${encodeURIComponent(name)}`, { domain: unlessDefault(domain) }),
  decisions: (query?: Query) => at("decisions", query),
  decision: (id: string, query?: Query) => at(`decisions/${encodeURIComponent(id)}`, query),
  shadow: () => at("shadow"),
  try: (query?: Query) => at("try", query),
  maintenance: () => at("maintenance"),
  drain: (hosts?: string) => at("maintenance/drain", { hosts }),
  reservations: () => at("reservations"),
  // The reservations that belong to no project have an empty one.
  project: (project: string) => withQuery(at("reservations"), { project }),
  pipelines: (query?: Query) => at("pipelines", query),
  sources: () => at("sources"),
};

// These read the browser's own address. The router's is half decoded, which spoils a name with %.

export function useLastSegment(): string {
  return decodeURIComponent(usePathname().split("/").at(-1) ?? "");
}

export function useQueryOfPage(): Query {
  return Object.fromEntries(new URLSearchParams(useSearch()));
}

/** Changes part of the query. A blank value takes its parameter away. */
export function amendQuery(changes: Query, { replace = true } = {}): void {
  const present = Object.fromEntries(new URLSearchParams(location.search));
  navigate(withQuery(location.pathname, withoutBlanks({ ...present, ...changes })), { replace });
}
