import { z } from "zod";
import { type Amounts, amounts } from "./amounts.ts";

const placement = z.object({
  workloadId: z.string(),
  requestId: z.string(),
  host: z.string(),
  /** As requested. */
  size: amounts,
  groupId: z.string().optional(),
  /** The slots that it draws on, in that order. */
  slots: z.array(z.string()).readonly(),
  /** Whose zone holds it draws on. It is set even if there are none yet, as one may begin. */
  account: z.string().optional(),
});

const seated = placement.extend({
  /** The size as it falls on this host: with the page pools and dedicated CPUs that it takes. */
  charge: amounts,
  cells: z.array(z.object({ id: z.int(), charge: amounts }).readonly()).readonly(),
  /** What else the workload means to others, in its domain's terms: a pod's labels and ports. */
  footprint: z.unknown().optional(),
});
export type Seating = Readonly<z.output<typeof seated>>;

/** Room promised by a decision, until a host reports the workload. */
const claim = seated.extend({
  kind: z.literal("claim"),
  expiresAt: z.number(),
  /** The hosts that had the workload already. Seeing it there proves nothing. */
  sources: z.array(z.string()).readonly(),
  /** Where the workload was claimed when it was made, if it moves on before that host reports it. */
  unreported: seated.pick({ host: true, charge: true }).optional(),
  /** Set if the caller offered the hosts, and so can be asked what became of the workload. */
  vetted: z.boolean().optional(),
  intent: z.string().optional(),
  madeAt: z.number().optional(),
  /** Set if moves are to free its room: the `requestId` that they have. */
  plan: z.string().optional(),
  /** For a workload that will be made again under another id: the project that may take over. */
  heir: z.string().optional(),
});
export type Claim = Readonly<z.output<typeof claim>>;

/**
 * What is left of a claim once its workload runs. It takes no room, but keeps the workload
 * in its group and its slots, which no host reports, and lets Berth recognise a late repeat.
 */
const tenancy = placement.extend({
  kind: z.literal("tenancy"),
  expiresAt: z.number(),
  /** The slots that it was in on its last host. It gets them back if its move is rolled back. */
  former: placement.pick({ host: true, slots: true }).optional(),
});
export type Tenancy = Readonly<z.output<typeof tenancy>>;

/** The mover's notes, from which it goes on after a crash. */
const progress = z.object({
  /** Its Descheduling has been written, so one that is missing was deleted. */
  isRecorded: z.boolean().optional(),
  /** The target of each attempt that has failed. */
  failedOn: z.array(z.string()).readonly().optional(),
  lastError: z.string().optional(),
  /** Since when it has had its turn and been unable to use it. */
  stuckSince: z.number().optional(),
  /** The attempt under way, with the ids of the migrations that the workload had before it. */
  call: z
    .object({ method: z.enum(["live", "cold"]), earlier: z.array(z.string()).readonly() })
    .optional(),
  overdueSince: z.number().optional(),
  /** When the cloud first showed the workload off its source. */
  landedAt: z.number().optional(),
});
export type Progress = Readonly<z.output<typeof progress>>;

/**
 * Room on the target of a planned move. It is also the record of the plan, so it never ends by
 * itself: whoever carries the move out ends it. Its `requestId` names the plan.
 */
const move = seated.extend({
  kind: z.literal("move"),
  /** A `slot` is moved by its reservation's reconciler, and a `workload` by its domain's mover. */
  subject: z.enum(["workload", "slot"]),
  source: z.string(),
  /** Who wants it, such as one maintenance request. */
  owner: z.string(),
  reason: z.string(),
  /** Workloads that must leave the target first. While it lists any, the move holds no room. */
  after: z.array(z.string()).readonly(),
  /** Its disks, which `charge` has only where the target reports any. */
  storage: amounts.optional(),
  /** For a workload that is replaced rather than moved: who may take over the room. */
  heir: z.string().optional(),
  madeAt: z.number(),
  /** It holds its room, and does not start until its owner clears this. */
  isPaused: z.boolean().optional(),
  /** The owner's consent to stop a running workload that cannot move live. */
  allowCold: z.boolean().optional(),
  /** No other target would serve its purpose, so a failed attempt is not planned afresh. */
  isPinned: z.boolean().optional(),
  /** Set, and journalled, before each call that can move anything. A failed attempt clears it. */
  startedAt: z.number().optional(),
  /** Cancelled after it started: the attempt runs out, and none follows. */
  isCancelled: z.boolean().optional(),
  progress: progress.optional(),
});
export type Move = Readonly<z.output<typeof move>>;

/** Keeps new workloads off a host, from the same commit as the plan that empties it. */
const closure = z.object({
  kind: z.literal("closure"),
  host: z.string(),
  owner: z.string(),
  /** Names the plan. There is none yet while the host's last arrivals are waited for. */
  requestId: z.string().optional(),
  why: z.string(),
});
export type Closure = Readonly<z.output<typeof closure>>;

/** What the journal keeps of the ledger. All the rest comes from resources. */
export const hold = z.discriminatedUnion("kind", [claim, tenancy, move, closure]);
export type WorkloadHold = Claim | Tenancy | Move;
export type Hold = WorkloadHold | Closure;

export const holdKey = (hold: Hold) =>
  `${hold.kind}/${hold.kind === "closure" ? hold.host : hold.workloadId}`;

/** Holds by key. An undefined one has ended. */
export type HoldChanges = ReadonlyMap<string, Hold | undefined>;

/** A workload that a slot's own resource books into it. */
export type Occupant = Readonly<{ id: string; size: Amounts; confirmed: boolean }>;

/** Room reserved for workloads that do not exist yet. */
export type Slot = Readonly<{
  id: string;
  type: string;
  /** Two while it moves, and both are held. */
  hosts: readonly string[];
  /** The one of its hosts that it has only as the target of a planned move. */
  ahead?: string | undefined;
  size: Amounts;
  /** A workload that carries one of these may use the slot. With none, it blocks everyone. */
  keys: readonly string[];
  /** Whatever runs on its host with this key uses it, no matter who placed it there, or when. */
  absorbs?: string | undefined;
  occupants: readonly Occupant[];
  /** The slot stands by for the next one as soon as a workload has landed in it. */
  standby: boolean;
  /** Set when the slot is just one workload's claim, made by another scheduler. */
  workloadId: string | undefined;
  startsAt: number;
  endsAt: number;
}>;

/** Room reserved in a zone, on no particular host. All that its account runs there uses it. */
export type ZoneHold = Pick<Slot, "id" | "type" | "size" | "startsAt" | "endsAt"> &
  Readonly<{
    zone: string;
    /** The key that opens it. */
    account: string;
  }>;
