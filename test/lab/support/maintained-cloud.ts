import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { parse, stringify } from "yaml";
import {
  clientOf,
  eventually,
  fileWith,
  startBerth,
  temporaryFolder,
} from "../../support/berth.ts";
import { aMaintenance, readyOf, maintenances as requests } from "../../support/maintenance.ts";
import { deschedulings } from "../../support/moves.ts";
import { filters, startOpenStack } from "./openstack.ts";
import { freePorts } from "./programs.ts";
import { startTripwire } from "./tripwire.ts";

const patienceMs = 300_000;

/** Each look takes time from the processes that do the work. */
export const patiently = (check) => eventually(() => sleep(250).then(check), patienceMs);

/** A real cloud of three hosts, and a Berth that may move its servers and can be killed at any call. */
export async function startMaintainedCloud() {
  const [port] = await freePorts(1);
  const berth = clientOf(`http://127.0.0.1:${port}`);
  // Berth knows nothing of the filter in the middle.
  const enabled_filters = `${filters},AggregateTypeAffinityFilter,BerthFilter`;
  // Or Nova's scheduler sees a group member on the host that it has left, for two more minutes.
  const conf = { filter_scheduler: { enabled_filters, track_instance_changes: false } };
  const cloud = await startOpenStack({ hostCount: 3, berth: { url: berth.url }, conf });
  const { url, wires } = await startTripwire(cloud.urls.compute);
  const login = parse(readFileSync(cloud.cloudsFile, "utf8"));
  login.clouds[cloud.name].compute_endpoint_override = url;
  const options = {
    data: temporaryFolder(),
    env: { OS_CLIENT_CONFIG_FILE: fileWith("clouds.yaml", stringify(login)) },
    args: [
      ...["--listen", `127.0.0.1:${port}`, "--cloud", cloud.name, "--allow-moves"],
      ...["--cloud-poll-seconds", "1", "--cloud-stale-seconds", "120"],
      ...["--max-moves-per-host", "1"],
    ],
  };
  const runs = [await startBerth(options)];
  let crashes = Promise.resolve();

  const requestFor = (host: string) => berth.get(`${requests}/${host}`);
  const services = async () =>
    (await cloud.nova("GET", "/os-services?binary=nova-compute")).services;
  const moves = async () => (await berth.get(deschedulings)).items;
  /** Nova's own records, the oldest first. */
  const migrations = async (query = "") =>
    (await cloud.nova("GET", `/os-migrations?${query}`)).migrations.toSorted((a, b) => a.id - b.id);

  return {
    ...{ cloud, berth, wires, requestFor, moves, migrations },
    /** `kill -9`, and a new start on the same data. */
    crash() {
      crashes = crashes.then(async () => {
        await runs.at(-1).stop("SIGKILL");
        runs.push(await startBerth(options));
      });
      return crashes;
    },
    log: () => runs.flatMap((it) => it.lines),
    request: (...hosts: string[]) => berth.apply(...hosts.map((it) => aMaintenance(it))),
    reach: (host: string, phase: string) =>
      patiently(async () => {
        const request = await requestFor(host);
        expect(readyOf(request)?.reason, JSON.stringify(request.status)).toBe(phase);
        return request;
      }),
    underWay: () => patiently(async () => (await migrations("status=running"))[0]),
    nextReady: () =>
      patiently(async () => {
        const { items } = await berth.get(requests);
        const ready = items.find((it) => readyOf(it)?.reason === "Ready");
        expect(ready, JSON.stringify(items.map(readyOf))).toBeDefined();
        return ready.spec.nodeName;
      }),
    async end(host: string) {
      await berth.call("DELETE", `${requests}/${host}`);
      const isGone = async () => (await berth.call("GET", `${requests}/${host}`)).status === 404;
      await patiently(isGone);
    },
    /** The plan, once everything that is passing has passed. */
    preview: (host: string) =>
      patiently(async () => {
        const { body } = await berth.call("POST", "/v1/drain", { hosts: [host] });
        return body.passing.length === 0 && body;
      }),
    /** What became of each attempt to move the server: `node001>node002 completed`. */
    journeyOf: async (id: string) =>
      (await migrations(`instance_uuid=${id}`)).map(
        (it) => `${it.source_compute}>${it.dest_compute ?? ""} ${it.status}`,
      ),
    async expectEmptyAndDisabled(host: string) {
      expect((await cloud.nova("GET", `/servers?all_tenants=1&host=${host}`)).servers).toEqual([]);
      expect((await services()).find((it) => it.host === host).status).toBe("disabled");
    },
    /** Every host is open, and nothing is held or under way. */
    expectAtRest: () =>
      patiently(async () => {
        const { claims, hosts } = (await berth.get("/v1/status")).domains[0];
        const open = (await moves()).filter((it) => !/ed$/.test(it.status?.berth?.phase));
        expect({ claims, closed: hosts.closed, open }).toEqual({ claims: 0, closed: 0, open: [] });
        expect((await services()).filter((it) => it.status !== "enabled")).toEqual([]);
        return true;
      }),
  };
}
