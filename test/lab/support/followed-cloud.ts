import { expect } from "vitest";
import { parseQuantity } from "../../../src/core/quantity.ts";
import { eventually, startBerth } from "../../support/berth.ts";
import { hypervisors } from "../../support/inventory.ts";
import { startOpenStack } from "./openstack.ts";
import { freePorts } from "./programs.ts";

const inLedger = { VCPU: ["cpu", 1], PCPU: ["pcpu", 1], MEMORY_MB: ["memory", 2 ** 20] };

/** A real cloud whose plugin asks a Berth that follows it. Berth packs where Nova would spread. */
export async function startFollowedCloud(options = {}) {
  const [port] = await freePorts(1);
  const cloud = await startOpenStack({ ...options, berth: { url: `http://127.0.0.1:${port}` } });
  const start = (more = {}) =>
    startBerth({
      args: [
        ...["--listen", `127.0.0.1:${port}`, "--cloud", cloud.name, "--nova-pipeline", "pack"],
        ...["--cloud-poll-seconds", "1", "--cloud-stale-seconds", "120"],
      ],
      env: cloud.env,
      ...more,
    });
  const berth = await start();
  const providers = async () =>
    (await cloud.placement("GET", "/resource_providers")).resource_providers;

  async function placementUse() {
    const use = {};
    for (const { uuid, name } of await providers()) {
      const { usages } = await cloud.placement("GET", `/resource_providers/${uuid}/usages`);
      use[name] = {};
      for (const [resourceClass, amount] of Object.entries(usages)) {
        const [resource, unit] = inLedger[resourceClass] ?? [resourceClass, 1];
        use[name][resource] = amount * unit;
      }
    }
    return use;
  }

  async function berthUse() {
    const parsed = (amounts) =>
      Object.fromEntries(Object.entries(amounts).map(([key, it]) => [key, parseQuantity(it)]));
    const { items } = await berth.get(hypervisors);
    return Object.fromEntries(items.map((it) => [it.metadata.name, parsed(it.status.allocation)]));
  }

  /** The wait is far below a claim's life and a sweep, so neither can be what mends it. */
  const expectInStep = () =>
    eventually(async () => {
      const { claims, drift, hosts } = (await berth.get("/v1/status")).domains[0];
      expect({ claims, expired: drift.expiredClaims, live: hosts.live }).toEqual({
        claims: 0,
        expired: 0,
        live: cloud.hosts.length,
      });
      const wanted = await placementUse();
      await eventually(async () => expect(await berthUse()).toEqual(wanted), 1000);
      return true;
    }, 60_000);

  const servers = async (query = "") =>
    (await cloud.nova("GET", `/servers?${query}`)).servers.map(({ id }) => id);

  return {
    ...{ cloud, berth, start, providers, expectInStep, servers },
    /** The server is where the claim of Berth's last decision for it was. */
    async expectOnFirstChoice(server, status = "ACTIVE") {
      const { claim, host } = await berth.explain(server.id);
      expect([server.status, server.host]).toEqual([status, claim?.host ?? host]);
    },
    /** Makes many servers in one request, and gives them once they have settled. */
    async batch(flavor, count, more = {}) {
      const name = `batch${Date.now()}`;
      await cloud.create(flavor, { name, min_count: count, max_count: count, ...more });
      const ids = await eventually(async () => {
        const found = await servers(`name=${name}`);
        return found.length === count && found;
      });
      const settled = [];
      for (const id of ids) settled.push(await cloud.settled(id));
      return settled;
    },
    async empty() {
      await Promise.all((await servers()).map((id) => cloud.remove(id)));
    },
  };
}
