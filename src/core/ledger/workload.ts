import { z } from "zod";
import { amounts } from "./amounts.ts";

export const groupPolicy = z.enum([
  "affinity",
  "anti-affinity",
  "soft-affinity",
  "soft-anti-affinity",
]);

const ids = z.array(z.string()).readonly();

const group = z
  .object({
    id: z.string(),
    policy: groupPolicy,
    maxPerHost: z.int(),
    /** The members and their hosts as the caller knows them, which lags in a burst. */
    members: ids,
    hosts: ids,
  })
  .readonly();
export type Group = z.output<typeof group>;

/** A size in bytes, the host's smallest, any but the smallest, or any at all. */
const pageSize = z.union([z.int(), z.enum(["small", "large", "any"])]);
export type PageSize = z.output<typeof pageSize>;

const guestCell = z
  .object({
    sharedCpus: z.int(),
    dedicatedCpus: z.int(),
    memoryBytes: z.number(),
    pageSize: pageSize.optional(),
  })
  .readonly();
export type GuestCell = z.output<typeof guestCell>;

/** What every domain's workload has. It is plain data, since the journal keeps it. */
export const workload = z.object({
  id: z.string(),
  /** The same for every attempt at one placement, and for all workloads of one batch. */
  requestId: z.string(),
  intent: z.string(),
  resources: amounts,
  /** Taken from a host that reports it. Any other is taken to draw on a shared pool. */
  storage: amounts.optional(),
  /** Each needs a host cell of its own. None means that the workload is not bound to cells. */
  cells: z.array(guestCell).readonly(),
  batchSize: z.int(),
  project: z.string().optional(),
  zone: z.string().optional(),
  group: group.optional(),
  /** The host that it leaves, where the caller says so. */
  source: z.string().optional(),
  /** The caller offered the hosts, so it has judged them by its own rules. */
  vetted: z.boolean(),
});
export type Workload = Readonly<z.output<typeof workload>>;

/** The key that opens a project's zone holds, and the slots that are for any of its workloads. */
export const accountOf = (project: string) => JSON.stringify(["project", project]);
