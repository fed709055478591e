import type { Nova } from "../../adapters/openstack/nova.ts";
import { ApiError } from "../../adapters/store/api-error.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { InvalidInput, messageOf, nearest, parse } from "../../core/problems.ts";
import { requestProblems } from "../../core/resources/maintenance-rules.ts";
import { parseSelector, selectsHost } from "../../core/selector.ts";
import { compareText } from "../../core/text.ts";
import type { Route } from "../../runtime/http/route.ts";
import {
  type DrainAnswer,
  drainAnswer,
  drainBody,
  drainPath,
  longestPreviewMs,
  type MachineHealth,
  machineHealth,
  machineList,
  machinesPath,
  selection,
} from "./drain-format.ts";
import { hindranceOn, type Restraints } from "./hypervisor-side.ts";
import { isNotReady, type Machine, type Machines, noSuchMachine } from "./machines.ts";
import { preview } from "./preview.ts";
import type { Prover } from "./prover.ts";

/** What a preview needs, and only the leader has. `term` aborts when it steps down. */
export type Desk = Readonly<{
  machines: Machines;
  provers: readonly Prover[];
  term: AbortSignal;
}>;

type Parts = Pick<DrainAnswer, "namespace" | "granting"> &
  Restraints &
  Readonly<{
    desk(): Promise<Desk>;
    waiting(): readonly Machine[];
    vmLedger: Ledger<unknown>;
    nova: Nova | undefined;
  }>;

export function drainRoutes(parts: Parts): Route[] {
  const { desk, waiting, namespace, granting } = parts;
  return [
    {
      method: "POST",
      path: drainPath,
      summary: "Say where the workloads of some hosts would go, or what is in the way",
      allows: ["reader"],
      describes: { body: drainBody, response: drainAnswer },
      async handle({ body, onClose }) {
        const wish = parse(drainBody, body ?? {});
        const caller = new AbortController();
        onClose(() =>
          caller.abort(new ApiError("ServiceUnavailable", "nobody waits for the preview")),
        );
        const problems = requestProblems(wish, []);
        if (problems.length > 0) throw new InvalidInput(problems);
        const { machines, provers, term } = await desk();
        const chosen = wish.selector
          ? selected(machines, wish.selector)
          : allNamed(machines, wish.hosts);
        if (chosen.length === 0) throw InvalidInput.at(["selector"], "no host has these labels");
        const signal = AbortSignal.any([
          term,
          caller.signal,
          AbortSignal.timeout(longestPreviewMs),
        ]);
        const plan = await preview(chosen, wish, { provers, waiting: waiting(), signal });
        const warnings = warningsAbout(chosen, parts);
        const hosts = chosen.map(({ name }) => name);
        return {
          json: { ...plan, hosts, namespace, granting, warnings } satisfies DrainAnswer,
        };
      },
    },
    {
      method: "GET",
      path: machinesPath,
      summary: "List what can be maintained: Nodes and Hypervisors",
      allows: ["reader"],
      describes: { query: selection, response: machineList },
      async handle({ query }) {
        const { selector } = parse(selection, query);
        const items = selected((await desk()).machines, selector).map(({ name }) => ({ name }));
        return { json: { items } };
      },
    },
    {
      method: "GET",
      path: `${machinesPath}/:name`,
      summary: "Say whether a Node or Hypervisor is up",
      allows: ["reader"],
      describes: { response: machineHealth },
      async handle({ params: { name = "" } }) {
        return { json: await healthOf(named((await desk()).machines, name), parts) };
      },
    },
  ];
}

function warningsAbout(machines: readonly Machine[], parts: Parts): string[] {
  const hosts = machines.flatMap(({ hypervisor }) => hypervisor?.host ?? []);
  const inUse = hosts.filter((host) => parts.vmLedger.reportOf(host)?.workloads.size);
  return [...new Set(inUse.flatMap((host) => hindranceOn(host, parts) ?? []))];
}

/** Each once, though it may be given by both its names. */
function allNamed(machines: Machines, names: readonly string[]): Machine[] {
  const found = names.map((name) => named(machines, name));
  return [...new Map(found.map((it) => [it.name, it])).values()];
}

function named(machines: Machines, name: string): Machine {
  const machine = machines.find(name);
  if (machine) return machine;
  const guess = nearest(
    name,
    [...machines.all()].map((it) => it.name),
    2,
  );
  const advice = guess ? `; did you mean "${guess}"?` : "";
  throw new ApiError("NotFound", noSuchMachine(name) + advice);
}

function selected(machines: Machines, text: string | undefined): Machine[] {
  try {
    const selector = parseSelector(text);
    const found = [...machines.all()].filter((it) => selectsHost(selector, it));
    return found.sort((a, b) => compareText(a.name, b.name));
  } catch (error) {
    throw InvalidInput.at(["selector"], messageOf(error));
  }
}

async function healthOf({ name, node, hypervisor }: Machine, { nova, vmLedger }: Parts) {
  const service = hypervisor && (await nova?.serviceOn(hypervisor.host));
  const [problem] = [
    node && isNotReady(node) && "its Node is not Ready",
    service && service.state !== "up" && "its compute service is down",
    hypervisor && vmLedger.isStale(hypervisor.host) && "its figures are stale",
  ].filter((it) => typeof it === "string");
  return { name, problem, heartbeat: service?.updated_at } satisfies MachineHealth;
}
