import { sameJson } from "../json.ts";
import { within } from "../ledger/amounts.ts";
import { type Fleet, hostNamed } from "../ledger/fleet.ts";
import type { Claim } from "../ledger/holds.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { seatingOn } from "../ledger/seating.ts";
import type { Workload } from "../ledger/workload.ts";
import { type Answer, decide } from "./decide.ts";
import type { ClaimReport, ShadowRecord } from "./decision.ts";
import type { World } from "./hearing.ts";
import { inherit } from "./inheritance.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Request } from "./request.ts";
import { compare } from "./shadow.ts";
import type { HostOf, Terms } from "./step.ts";

export type LiveWorld<T extends Terms> = World<T> &
  Readonly<{
    ledger: Ledger<T["facts"]>;
    claimMs: number;
    /** A refusal will be thought over, so it releases nothing. */
    isProvisional?: boolean;
  }>;

export type Placement<T extends Terms> = Answer<T> &
  Readonly<{ claim?: ClaimReport; released?: string[]; shadow?: ShadowRecord }>;

/** Decides and claims in one synchronous step, so that two first choices never share room. */
export function place<T extends Terms>(
  pipeline: Pipeline<T>,
  request: Request<T>,
  world: LiveWorld<T>,
): Placement<T> {
  const { workload, mode, shadow } = request;
  const earlier = mode === "probe" ? undefined : earlierHost(world.ledger.view(), workload);
  const answer = decideAmidPlans(pipeline, request, world, earlier);
  if (!answer.first && mode === "claim" && !shadow) {
    const fitsNow = () => decide(pipeline, request, world).first !== undefined;
    if (inherit(world.ledger, workload, fitsNow)) return place(pipeline, request, world);
  }
  const comparison = shadow && compare(shadow, answer, pipeline, request, world);
  if (mode !== "claim") return { ...answer, shadow: comparison };

  const target = shadow ? shadow.choice : answer.first?.name;
  if (earlier !== undefined && stands(earlier, target, request)) {
    renew(workload, world);
    return { ...answer, claim: { state: "kept", host: earlier } };
  }
  const promised = promise(workload, target, answer, world);
  if (world.domain.learnsSizes) {
    const charge = promised.claim && world.ledger.claims.get(workload.id)?.charge;
    world.ledger.countRequest(charge ?? workload.resources, workload.cells.length);
  }
  return { ...answer, shadow: comparison, ...promised };
}

/** A planned move leads its workload to its target, and gives way to an urgent one. */
function decideAmidPlans<T extends Terms>(
  pipeline: Pipeline<T>,
  request: Request<T>,
  world: LiveWorld<T>,
  earlier: string | undefined,
): Answer<T> {
  const { moves } = world.ledger;
  const { workload } = request;
  const answer = decide(pipeline, request, world, earlier ?? moves.get(workload.id)?.host);
  if (answer.first || moves.size === 0 || !world.domain.isUrgent?.(workload)) return answer;
  const forced = decide(pipeline, { ...request, overridesPlans: true }, world, earlier);
  if (!forced.first) return answer;
  forced.explanation.notes.push("The only room was held for planned moves, which give way.");
  return forced;
}

/** Whether a repeat keeps the room that it has. */
function stands<T extends Terms>(earlier: string, target: string | undefined, request: Request<T>) {
  const { offer, workload } = request;
  // A batch ends with a call for alternates, in which the last host may be full and not offered.
  if (offer && workload.batchSize > 1) return true;
  return target === undefined ? offer?.names.includes(earlier) : target === earlier;
}

/** The caller of a repeat starts only now, however little time its first claim has left. */
function renew<T extends Terms>({ id }: Workload, { ledger, now, claimMs }: LiveWorld<T>): void {
  const claim = ledger.claims.get(id);
  const expiresAt = now + claimMs;
  if (claim && claim.expiresAt < expiresAt) ledger.claim({ ...claim, expiresAt });
}

/** Makes the ledger agree with where the workload is going: to the target, or nowhere. */
function promise<T extends Terms>(
  workload: Workload,
  target: string | undefined,
  answer: Answer<T>,
  { ledger, now, claimMs, isProvisional }: LiveWorld<T>,
): Pick<Placement<T>, "claim" | "released"> {
  if (target === undefined) {
    return workload.batchSize > 1 && !isProvisional
      ? { released: releaseBatch(ledger, workload) }
      : {};
  }
  const host = hostNamed(answer.hearing.fleet, target);
  if (host?.state !== "live") {
    ledger.release(workload.id);
    return {};
  }
  const claim = claimFor(workload, answer, host, { madeAt: now, expiresAt: now + claimMs });
  ledger.claim(claim);
  return { claim: reportOf(claim) };
}

/** Where this very placement has been given room already, if the request is a repeat. */
function earlierHost(fleet: Fleet, { id, requestId, resources, intent }: Workload) {
  const runsOn = fleet.hostsRunning(id);
  const hold = fleet
    .holdsOf(id)
    .find((it) => it.kind !== "move" && it.requestId === requestId && sameJson(it.size, resources));
  // Room that moves were to free has been promised, but no answer has named it yet.
  const isGiven = hold?.kind === "claim" ? !hold.plan : hold && runsOn.includes(hold.host);
  if (hold && isGiven) return hold.host;
  if (intent !== "create") return undefined;
  return runsOn.find((name) => {
    const use = hostNamed(fleet, name)?.workloads.get(id);
    return !use || sameJson(within(resources, use), resources);
  });
}

/** The caller fails the whole batch, so the room of its other workloads will never be used. */
function releaseBatch(ledger: Ledger<unknown>, { requestId }: Workload): string[] {
  if (requestId === "") return [];
  const batch = [...ledger.claims.values()].filter((claim) => claim.requestId === requestId);
  for (const { workloadId } of batch) ledger.release(workloadId);
  return batch.map((claim) => claim.workloadId);
}

function claimFor<T extends Terms>(
  workload: Workload,
  { hearing }: Answer<T>,
  host: HostOf<T>,
  times: Pick<Claim, "madeAt" | "expiresAt">,
): Claim {
  const sources = hearing.fleet.hostsRunning(workload.id);
  return {
    kind: "claim",
    ...seatingOn(host, workload, hearing),
    sources: workload.source ? [...new Set([...sources, workload.source])] : sources,
    vetted: workload.vetted,
    intent: workload.intent,
    ...times,
  };
}

function reportOf({ host, cells, slots, expiresAt }: Claim): ClaimReport {
  return {
    state: "made",
    host,
    cells: cells.length > 0 ? cells.map((cell) => cell.id) : undefined,
    slots: slots.length > 0 ? slots : undefined,
    expires: new Date(expiresAt).toISOString(),
  };
}
