import { setTimeout as sleep } from "node:timers/promises";
import { hypervisorKind } from "../../../src/core/resources/hypervisor.ts";
import { eventually } from "../../support/berth.ts";
import { aNovaRequest } from "../../support/nova.ts";
import { aHypervisor } from "../../support/resources.ts";

export const roomPerHost = 20;
const vm = { cpu: 4, memory: 2 ** 33 };

/**
 * New VMs at a steady rate through each replica in turn, onto hosts of their own. All want the
 * first host with room, so a claim that is forgotten gets its host overbooked at once.
 */
export async function startBurst(site, replicas, prefix: string) {
  const hosts = Array.from({ length: 30 }, (_, at) => `${prefix}-${at}`);
  const size = { cpu: vm.cpu * roomPerHost, memory: "1Ti" };
  await site.create(...hosts.map((name) => aHypervisor(name, size)));
  const probe = aNovaRequest(hosts, { vcpus: size.cpu + 1 });
  await eventually(async () => (await replicas[0].nova(probe, "?dryRun=true")).length === 0);

  const weights = Object.fromEntries(hosts.map((name, at) => [name, -at]));
  const calls = [];
  const reported = new Set<string>();
  let isOver = false;

  async function send(replica, call) {
    const { id } = call;
    const body = aNovaRequest(weights, { id, requestId: `req-${id}` });
    const answer = await replica.call("POST", "/scheduler/nova/external", body).catch(() => ({}));
    return Object.assign(call, { status: answer.status, host: answer.body?.hosts?.[0] });
  }
  function ask(replica) {
    const call = { id: `${prefix}-vm-${calls.length}`, replica, sentAt: performance.now() };
    calls.push(call);
    return send(replica, call);
  }
  async function keepAsking() {
    const pending = [];
    for (; !isOver; await sleep(25)) pending.push(ask(replicas[calls.length % replicas.length]));
    await Promise.all(pending);
  }

  /** As the hosts' agents would, for every third VM: those claims end while the rest stay open. */
  async function keepReporting() {
    for (; !isOver; await sleep(100)) {
      const booted = calls.filter(({ host }, at) => host && at % 3 === 0);
      const name = booted.find(({ id }) => !reported.has(id))?.host;
      if (!name) continue;
      const instances = booted
        .filter((it) => it.host === name)
        .map(({ id }) => ({ id, resources: vm }));
      const allocation = { cpu: vm.cpu * instances.length, memory: vm.memory * instances.length };
      const patch = { status: { instances, allocation } };
      const written = await site.store
        .patch({ kind: hypervisorKind, name }, patch, "status")
        .catch(() => undefined);
      for (const { id } of written ? instances : []) reported.add(id);
    }
  }
  const running = Promise.all([keepAsking(), keepReporting()]);
  await eventually(() => calls.filter(({ host }) => host).length > 1.5 * roomPerHost);

  return {
    hosts,
    calls,
    /** Resolves once each of these has answered a call that was sent from now on. */
    served(through, deadlineMs: number) {
      const since = performance.now();
      const hasServed = (replica) =>
        calls.some((it) => it.replica === replica && it.sentAt > since && it.status === 200);
      return eventually(() => through.every(hasServed), deadlineMs);
    },
    /** Ends the burst, repeats each call that failed, and then takes all the room that is left. */
    async finish(replica) {
      isOver = true;
      await running;
      const statuses = new Set(calls.map(({ status }) => status));
      const insist = async (call) =>
        call.status === 200 || eventually(async () => (await send(replica, call)).status === 200);
      for (const call of calls) await insist(call);
      for (let last; !last || (last.host && calls.length < 5000); ) {
        last = await ask(replica);
        await insist(last);
      }
      return statuses;
    },
  };
}
