import type { Command } from "commander";
import type { ApiClient } from "../../adapters/kubernetes/client.ts";
import { messageOf } from "../../core/problems.ts";
import { countOf } from "../../core/text.ts";
import { exitCodes, show } from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { formatAge, type Line, styled, table } from "../../runtime/cli/terminal.ts";
import { type DomainStatus, type ServerStatus, schedulerAnswer, serverStatus } from "./formats.ts";

type Trial = Readonly<{ ok: boolean; hosts?: number; error?: string }>;
type Tried = DomainStatus & Readonly<{ dryRun: Trial | undefined }>;

const envelope = (data: unknown) => ({ "nova_object.data": data });

/** The smallest VM, volume or share, offered the whole fleet. Each route reads its own part. */
const trialBody = {
  spec: {
    ...envelope({ instance_uuid: "berth-status", flavor: envelope({ vcpus: 1, memory_mb: 512 }) }),
    volume_properties: { size: 1 },
    share_properties: { size: 1 },
  },
  preselectAllHosts: true,
};

async function tryRoute(client: ApiClient, path: string): Promise<Trial> {
  try {
    const call = { method: "POST", path, query: { dryRun: true }, body: trialBody } as const;
    return { ok: true, hosts: schedulerAnswer.parse(await client.json(call)).hosts.length };
  } catch (error) {
    return { ok: false, error: messageOf(error) };
  }
}

export function statusCommand(): Command {
  return clientCommand(
    "status",
    "show the server's health, and try each scheduler route with a dry run",
    "berth status",
  ).action(async (options: ClientOptions) => {
    const client = connect(options);
    const status = serverStatus.parse(await client.json({ path: "/v1/status" }));
    const domains = await Promise.all(
      status.domains.map(async (it) => ({
        ...it,
        dryRun: it.route ? await tryRoute(client, it.route) : undefined,
      })),
    );
    show(options, { ...status, domains }, () => [
      ...overview(status, client.url),
      ...domains.flatMap(aboutDomain),
    ]);
    if (!status.ready) process.exitCode = exitCodes.unreachable;
    else if (domains.some(({ dryRun }) => dryRun?.ok === false))
      process.exitCode = exitCodes.refused;
  });
}

function overview({ version, mode, shadow, ready, data }: ServerStatus, url: string): Line[] {
  const state = ready ? styled("green", "ready") : styled("red", "not ready");
  const rows = data.map(({ kind, objects, lastChange, synced, problem }) => [
    kind,
    `${objects}`,
    lastChange ? `${formatAge(lastChange)} ago` : "",
    problem ?? (synced ? "in step" : "loading"),
  ]);
  return [
    [`Berth ${version} at ${url} is `, state, ` (${mode}${shadow ? ", in shadow mode" : ""})`],
    "",
    ...table(["DATA", "OBJECTS", "LAST CHANGE", "STATE"], rows),
  ];
}

function aboutDomain({ name, problem, hosts, claims, drift, pipelines, route, dryRun }: Tried) {
  const { live, stale, unknown, closed } = hosts;
  const examples = drift.examples.length > 0 ? ` (${drift.examples.join(", ")})` : "";
  const overfull = `${countOf(drift.overfullHosts, "overfull host")}${examples}`;
  const answer = dryRun?.error ?? `a dry run found ${countOf(dryRun?.hosts ?? 0, "host")}`;
  const rows = [
    ["hosts", `${live} live, ${stale} stale, ${unknown} without figures; ${closed} closed`],
    ["claims", `${claims} open`],
    ["drift", `${overfull}, ${countOf(drift.expiredClaims, "expired claim")}`],
    [
      "pipelines",
      pipelines.map((it) => (it.ready ? it.name : `${it.name} (not ready)`)).join(", "),
    ],
    ...(route ? [["route", `${route}: ${answer}`]] : []),
  ];
  return [
    "",
    [styled("bold", name), problem ? styled("red", `: ${problem}`) : ""],
    ...rows.map(([title = "", text = ""]) => ["  ", styled("dim", title.padEnd(11)), text]),
  ];
}
