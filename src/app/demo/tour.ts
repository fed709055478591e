import { setTimeout as sleep } from "node:timers/promises";
import { ApiClient } from "../../adapters/kubernetes/client.ts";
import { parse } from "../../core/problems.ts";
import { applyPath } from "../../core/resources/kind.ts";
import { isObserved, type Reservation, reservationKind } from "../../core/resources/reservation.ts";
import { account } from "../../features/placement/account.ts";
import { fetchExplained } from "../../features/placement/explain-command.ts";
import { type Line, styled } from "../../runtime/cli/terminal.ts";
import type { Server } from "../server.ts";
import type { SimulatedCloud } from "./simulated-cloud.ts";

const web = { id: "web", policy: "anti-affinity" };
const project = "shop";

const requests = [
  { id: "web-1", project, resources: { cpu: 4, memory: "16Gi" }, zone: "az-a", group: web },
  { id: "web-2", project, resources: { cpu: 4, memory: "16Gi" }, zone: "az-a", group: web },
  {
    id: "trainer",
    project: "research",
    resources: { cpu: 8, memory: "64Gi", "example.com/gpu": 1 },
  },
  { id: "database", project, resources: { cpu: 24, memory: "192Gi" }, zone: "az-b", cells: 2 },
  { id: "giant", project, resources: { cpu: 32, memory: "368Gi" }, zone: "az-b", cells: 1 },
];

const reservation = {
  apiVersion: reservationKind.apiVersion,
  kind: reservationKind.kind,
  metadata: { name: "payroll-close" },
  spec: {
    type: "CommittedResourceReservation",
    availabilityZone: "az-c",
    resources: { cpu: 16, memory: "64Gi" },
    committedResourceReservation: { projectID: "payroll" },
  },
};
const reservedRequest = {
  id: "payslips",
  project: "payroll",
  resources: { cpu: 4, memory: "16Gi" },
};

/** Resolves once every Reservation has its host, or has been found to have none. */
async function settled(store: Server["store"]): Promise<Reservation[]> {
  for (let tries = 0; tries < 3000; tries++) {
    const { items } = await store.list(reservationKind);
    const all = items.map((item) => parse(reservationKind.schema, item));
    if (all.every(isObserved)) return all;
    await sleep(10);
  }
  throw new Error("the demo's reservations were not placed");
}

const heading = (text: string): Line[] => ["", styled("cyan", `── ${text}`), ""];

/** Fills the server with a simulated cloud, places a few VMs, and tells what happened. */
export async function tour(
  { url, store, vms }: Server,
  cloud: SimulatedCloud,
  scenery: readonly object[],
): Promise<Line[]> {
  const client = new ApiClient({ url });
  const { fleet } = cloud;
  const items = fleet.map((host) => host.resource);
  await client.json({ method: "POST", path: applyPath, body: { items } });
  const guests = fleet.reduce((sum, host) => sum + host.guests.length, 0);
  const lines: Line[] = [
    `Berth is running over a simulated cloud: ${fleet.length} hosts in 3 zones, with ${guests} VMs.`,
    ...heading("Five requests"),
  ];

  const headlineOf = async (id: string) => account(await fetchExplained(client, id))[0] ?? "";
  async function boot(body: Readonly<{ id: string }>): Promise<Line> {
    await client.json({ method: "POST", path: "/v1/placements", body });
    // The VM boots, and its host's next report takes the place of the claim.
    const claim = vms.ledger.claims.get(body.id);
    if (claim) await cloud.boot(claim.host, claim);
    return headlineOf(body.id);
  }
  for (const body of requests) lines.push(await boot(body));

  await client.json({ method: "POST", path: applyPath, body: { items: [reservation] } });
  const host = (await settled(store))[0]?.status?.host;
  lines.push(
    ...heading("A reservation"),
    `payroll-close keeps 16 cpu and 64Gi of ${host} for the project payroll, whose VM goes there:`,
    await boot(reservedRequest),
  );
  for (const id of ["database", "giant"]) {
    lines.push(...heading(`berth explain ${id}`), ...account(await fetchExplained(client, id)));
  }
  await client.json({ method: "POST", path: applyPath, body: { items: scenery } });
  await settled(store);
  client.close();
  return lines;
}

export function nextSteps(berth: string, serverFlag: string): Line[] {
  const commands = [
    "place --cpu 8 --memory 32Gi --project shop --zone az-c --pipeline spread",
    "place --cpu 4 --memory 16Gi --project shop --group web --id web-3 --claim",
    "release web-3",
    "explain database --host b-small-01",
    "capacity --cpu 8 --memory 64Gi --project shop --without az-c",
    "capacity --all-flavors --project shop",
    "explain giant --apply",
    "reserve --project shop --cpu 8 --memory 32Gi --zone az-c --count 2 --for 48h",
    "get reservations",
    "get hypervisors -l example.com/model=gpu",
    "rebalance --zone az-a --max-moves 8 --apply",
    "get deschedulings",
    "drain c-small-02 --yes",
    "drain c-small-02 --end",
    "status",
  ];
  return [
    ...heading("Try these in another terminal"),
    ...commands.map((command) => `${berth} ${command}${serverFlag}`),
  ];
}
