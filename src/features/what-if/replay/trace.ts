import type { Amounts } from "../../../core/ledger/amounts.ts";
import type { Group } from "../../../core/ledger/workload.ts";

/** An empty host, before overcommit. */
export type TraceHost = Readonly<{
  name: string;
  zone: string | undefined;
  size: Amounts;
  cells: readonly Amounts[];
  /** Ratios by resource. */
  overcommit: Amounts;
}>;

export type TraceVm = Readonly<{
  id: string;
  size: Amounts;
  /** Equal NUMA cells. With none, it is bound to no cell. */
  cells: number;
  /** In seconds. */
  start: number;
  /** Infinite for a VM that stays. */
  end: number;
  group: Group | undefined;
  project: string | undefined;
  zone: string | undefined;
}>;

/** What a trace's times are: seconds from any origin, seconds since 1970, or counts of requests. */
export type Clock = "seconds" | "dates" | "requests";

export type Trace = Readonly<{
  /** In the order that breaks ties. */
  hosts: readonly TraceHost[];
  /** In the order of their arrival. */
  vms: readonly TraceVm[];
  clock: Clock;
}>;
