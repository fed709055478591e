import { deficitOf, type Host } from "../../core/ledger/host.ts";
import type { Route } from "../../runtime/http/route.ts";
import type { MirrorStatus } from "../../runtime/mirror.ts";
import type { AnyScheduler } from "../../runtime/scheduler/scheduler.ts";
import { version } from "../../runtime/version.ts";
import { type DomainStatus, type ServerStatus, serverStatus } from "./formats.ts";

export type StatusSources = Readonly<{
  mode: string;
  shadow: boolean;
  namespace: string;
  feeds: readonly (Readonly<{ status: MirrorStatus | undefined }> | undefined)[];
  schedulers: readonly AnyScheduler[];
}>;

/** Nobody calls Berth about these, so the server is ready without them. */
const selfBound = ["pods", "machines"];

const isOverfull = (host: Host) => Object.keys(deficitOf(host)).length > 0;

export function domainStatusOf(scheduler: AnyScheduler): DomainStatus {
  const { domain, ledger, pipelines, problem, expiredClaims } = scheduler;
  const hosts = { live: 0, stale: 0, unknown: 0, closed: 0 };
  const overfull: string[] = [];
  for (const host of ledger.hosts) {
    hosts[host.state]++;
    if (host.closed) hosts.closed++;
    if (host.state === "live" && isOverfull(host)) overfull.push(host.name);
  }
  return {
    name: domain.name,
    route: selfBound.includes(domain.name) ? undefined : `/scheduler/${domain.name}/external`,
    problem,
    hosts,
    claims: ledger.claims.size,
    drift: { overfullHosts: overfull.length, examples: overfull.slice(0, 5), expiredClaims },
    pipelines: pipelines.states.map(({ name, builtIn, ready }) => ({ name, builtIn, ready })),
  };
}

export function statusRoute({ feeds, schedulers, ...about }: StatusSources): Route {
  return {
    method: "GET",
    path: "/v1/status",
    summary: "The mode, the age of the data, and each domain's fleet and pipelines",
    allows: ["reader", "scheduler", "agent"],
    describes: { response: serverStatus },
    handle() {
      const domains = schedulers.map(domainStatusOf);
      const ready = domains.every(({ route, problem }) => !route || !problem);
      const data = feeds.flatMap((feed) => feed?.status ?? []);
      return { json: { version, ...about, ready, data, domains } satisfies ServerStatus };
    },
  };
}
