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
  expiresAt: z.number(),
});

/** Room promised by a decision, until a host reports the workload. */
const claim = placement.extend({
  kind: z.literal("claim"),
  /** The size as it falls on this host: with the page pools and dedicated CPUs that it takes. */
  charge: amounts,
  cells: z.array(z.object({ id: z.int(), charge: amounts }).readonly()).readonly(),
  /** The hosts that had the workload already. Seeing it there proves nothing. */
  sources: z.array(z.string()).readonly(),
  /** Set if the caller offered the hosts, and so can be asked what became of the workload. */
  vetted: z.boolean().optional(),
  intent: z.string().optional(),
  madeAt: z.number().optional(),
});
export type Claim = Readonly<z.output<typeof claim>>;

/**
 * What is left of a claim once its workload runs. It takes no room, but keeps the workload
 * in its group and its slots, which no host reports, and lets Berth recognise a late repeat.
 */
const tenancy = placement.extend({ kind: z.literal("tenancy") });
export type Tenancy = Readonly<z.output<typeof tenancy>>;

/** What the journal keeps of the ledger. All the rest comes from resources. */
export const hold = z.discriminatedUnion("kind", [claim, tenancy]);
export type Hold = Claim | Tenancy;

export const holdKey = ({ kind, workloadId }: Hold) => `${kind}/${workloadId}`;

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
  size: Amounts;
  /** A workload that carries one of these may use the slot. With none, it blocks everyone. */
  keys: readonly string[];
  occupants: readonly Occupant[];
  /** The slot stands by for the next one as soon as a workload has landed in it. */
  standby: boolean;
  /** Set when the slot is just one workload's claim, made by another scheduler. */
  workloadId: string | undefined;
  startsAt: number;
  endsAt: number;
}>;
