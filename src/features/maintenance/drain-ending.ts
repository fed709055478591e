import { setTimeout as sleep } from "node:timers/promises";
import { keyOf } from "../../adapters/store/store.ts";
import { findCondition } from "../../core/resources/fields.ts";
import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import { exitCodes, Refusal, show } from "../../runtime/cli/command.ts";
import { type ClientOptions, connect } from "../../runtime/cli/connection.ts";
import { DrainClient } from "./drain-client.ts";
import { phaseOf } from "./request.ts";

type Options = ClientOptions & Readonly<{ selector?: string; cancel?: boolean }>;

const patienceMs = 60_000;

const isAtRest = (request: NodeMaintenance) => /^Ready$|Failed$/.test(phaseOf(request) ?? "");

/** `--cancel` takes back every drain of these hosts, and `--end` those that have come to rest. */
export async function endDrains(given: readonly string[], options: Options): Promise<void> {
  const client = new DrainClient(connect(options));
  const hosts = await client.namesOf(given, options.selector);
  const requests = await client.requests();
  const found = hosts.flatMap((host) => requests.get(host) ?? []);
  const ending = found.filter((it) => options.cancel || isAtRest(it));
  const strangers =
    options.selector && found.length > 0 ? [] : hosts.filter((it) => !requests.has(it));
  if (strangers.length > 0 || found.length === 0) throw await noDrainOf(strangers, options, client);
  if (ending.length === 0)
    throw new Error("none of these is empty yet; --cancel calls a drain off");

  await client.withdraw(ending);
  const left = await untilGone(ending, client);
  const items = ending.map(({ spec: { nodeName: host }, status }) => {
    const stuck = left.find((it) => it.spec.nodeName === host);
    const moving = status?.berth?.moves?.filter(({ state }) => state === "moving") ?? [];
    return { host, waitsFor: stuck && causeOf(stuck), running: moving.map((it) => it.workload) };
  });
  show(options, { items }, () =>
    items.map(({ host, waitsFor, running }) => {
      const rest =
        running.length > 0 ? ` Under way, and left to finish: ${running.join(", ")}.` : "";
      return waitsFor
        ? `${host} is still closed: ${waitsFor}`
        : `${host} is out of maintenance.${rest}`;
    }),
  );
  if (left.length > 0) process.exitCode = exitCodes.refused;
}

/** Gives those that are still there when its patience ends. */
async function untilGone(requests: readonly NodeMaintenance[], client: DrainClient) {
  const uids = new Set(requests.map(({ metadata }) => metadata.uid));
  for (const deadline = Date.now() + patienceMs; ; await sleep(200)) {
    const left = (await client.everyRequest()).filter(({ metadata }) => uids.has(metadata.uid));
    if (left.every(isShared) || Date.now() > deadline) return left;
  }
}

const isShared = ({ spec }: NodeMaintenance) => Boolean(spec.additionalRequestors?.length);

function causeOf(request: NodeMaintenance): string {
  if (isShared(request))
    return `it is shared with ${request.spec.additionalRequestors?.join(", ")}`;
  return findCondition(request.status, "Ready")?.message || "the server has not got to it";
}

async function noDrainOf(hosts: readonly string[], { selector }: Options, client: DrainClient) {
  if (selector) return new Error("no host with these labels is being drained");
  const others = await client.everyRequest();
  return new Refusal(
    hosts.map((host) => {
      const other = others.find(({ spec }) => spec.nodeName === host);
      if (!other) return `${host} is not being drained`;
      const { metadata, spec } = other;
      const command = `berth delete nm ${metadata.name} -n ${metadata.namespace}`;
      return `${keyOf(metadata)} is ${spec.requestorID}'s request for ${host}; to end it: ${command}`;
    }),
  );
}
