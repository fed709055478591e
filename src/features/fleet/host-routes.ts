import { Readable } from "node:stream";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { z } from "zod";
import { ApiError } from "../../adapters/store/api-error.ts";
import type { Ref, Store } from "../../adapters/store/store.ts";
import { hostNamed } from "../../core/ledger/fleet.ts";
import type { Host } from "../../core/ledger/host.ts";
import { parse, quote } from "../../core/problems.ts";
import { reportedConditions } from "../../core/resources/fields.ts";
import { type SchedulingDomain, schedulingDomain } from "../../core/resources/pipeline.ts";
import { queryFlag } from "../../runtime/http/query.ts";
import type { Route } from "../../runtime/http/route.ts";
import type { AnyScheduler } from "../../runtime/scheduler/scheduler.ts";
import { ChangeLog } from "./change-log.ts";
import { detailOf, summaryOf } from "./describe.ts";
import { type HostAnswer, type HostList, hostAnswer, hostList } from "./formats.ts";

export type FleetSources = Readonly<{
  schedulers: readonly AnyScheduler[];
  store: Pick<Store, "get">;
  /** The resource that a host comes from. A pool has none. */
  resourceOf(domain: SchedulingDomain, host: string): Ref | undefined;
  /** Why the ledgers may not have the whole fleet. */
  obstacle(): string | undefined;
}>;

const hostQuery = z.strictObject({ domain: schedulingDomain.default("nova") });

const listQuery = hostQuery.extend({
  since: z.string().optional().describe("An earlier answer's version."),
  detail: queryFlag.describe("Add each host's cells, workloads, holds, labels and traits."),
});

const withConditions = z.object({ status: z.object({ conditions: reportedConditions }) });

/** Hosts between two yields: about a millisecond's worth. */
const strides = { summary: 250, detail: 25 };

export function hostRoutes({ schedulers, store, resourceOf, obstacle }: FleetSources): Route[] {
  const fleets = new Map(
    schedulers.map(({ domain, ledger }) => [domain.name, { ledger, log: new ChangeLog(ledger) }]),
  );

  function fleetOf(domain: SchedulingDomain) {
    const problem = obstacle();
    if (problem) throw new ApiError("ServiceUnavailable", `Berth is not ready: ${problem}`);
    const fleet = fleets.get(domain);
    if (!fleet) throw new ApiError("NotFound", `this server does not schedule ${domain}`);
    return fleet;
  }

  return [
    {
      method: "GET",
      path: "/v1/hosts",
      summary: "A domain's hosts as the ledger has them, or those that have changed",
      allows: ["reader"],
      describes: { query: listQuery, response: hostList },
      handle({ query }) {
        const { domain, since, detail } = parse(listQuery, query);
        const { ledger, log } = fleetOf(domain);
        const { version, changed } = log.since(since);
        const fleet = ledger.view();
        const hosts = changed?.flatMap((name) => hostNamed(fleet, name) ?? []) ?? [...fleet.hosts];
        const removed = changed?.filter((name) => fleet.indexOf(name) === undefined) ?? [];
        const head = { version, complete: !changed, removed };
        const text = detail
          ? inTurns(head, hosts, (host) => detailOf(host, ledger), strides.detail)
          : inTurns(head, hosts, summaryOf, strides.summary);
        return { text: Readable.from(text), contentType: "application/json" };
      },
    },
    {
      method: "GET",
      path: "/v1/hosts/:name",
      summary: "One host with its cells, workloads, holds, traits and conditions",
      allows: ["reader"],
      describes: { query: hostQuery, response: hostAnswer },
      async handle({ params: { name = "" }, query }) {
        const { domain } = parse(hostQuery, query);
        const { ledger } = fleetOf(domain);
        const host = hostNamed(ledger.view(), name);
        if (!host)
          throw new ApiError(
            "NotFound",
            `Berth has no host ${quote(name)} in the domain ${domain}`,
          );
        const detail = detailOf(host, ledger);
        const ref = resourceOf(domain, name);
        const object = ref && (await store.get(ref));
        const resource = object && { kind: object.kind, name: object.metadata.name };
        const conditions = withConditions.safeParse(object).data?.status.conditions;
        return { json: { ...detail, resource, conditions } satisfies HostAnswer };
      },
    },
  ];
}

/** One JSON document, written in parts between which placements go first. */
async function* inTurns(
  head: Omit<HostList, "items">,
  hosts: readonly Host[],
  describe: (host: Host) => HostList["items"][number],
  stride: number,
): AsyncGenerator<string> {
  yield `${JSON.stringify(head).slice(0, -1)},"items":[`;
  for (let at = 0; at < hosts.length; at += stride) {
    const items = JSON.stringify(hosts.slice(at, at + stride).map(describe)).slice(1, -1);
    yield at === 0 ? items : `,${items}`;
    await yieldToOthers();
  }
  yield "]}";
}
