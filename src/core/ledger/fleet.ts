import type { Amounts } from "./amounts.ts";
import type { Slot, WorkloadHold } from "./holds.ts";
import type { Host } from "./host.ts";
import type { Scarcity } from "./scarcity/survey.ts";
import type { ZoneRooms, ZoneTest } from "./zone-room.ts";

/** A workload of a group, and where it is or is about to be. */
export type Member = Readonly<{
  id: string;
  runsOn: readonly string[];
  /** By a claim, or else by a planned move. */
  claimedOn: string | undefined;
  requestId: string | undefined;
}>;

/** A slot on one of its hosts, with the part that no workload has taken or been promised. */
export type Vacancy = Readonly<{ slot: Slot; host: string; vacant: Amounts }>;

/** The ledger as one decision sees it. It is valid until the ledger next changes. */
export interface Fleet<Facts = unknown> {
  /** In the order of their names. */
  readonly hosts: readonly Host<Facts>[];
  /** The host's place in `hosts`. */
  indexOf(name: string): number | undefined;
  /** The same for as long as every host keeps its place. */
  readonly edition: symbol;
  /** The workloads that the caller lists, and those that Berth itself placed in the group. */
  membersOf(groupId: string, listed: readonly string[]): readonly Member[];
  /** In the slots with this key: on one host, or on all. */
  vacanciesFor(key: string, host?: string): readonly Vacancy[];
  /** Nothing if no zone has a hold. */
  zoneRooms(): ZoneRooms | undefined;
  /** Nothing if no zone hold stands in the way of so much. */
  zoneTest(size: Amounts): ZoneTest | undefined;
  /** As an outsider sees the hosts. */
  scarcity(): Scarcity;
  hostsRunning(workloadId: string): readonly string[];
  holdsOf(workloadId: string): readonly WorkloadHold[];
}

export function hostNamed<Facts>(fleet: Fleet<Facts>, name: string): Host<Facts> | undefined {
  const index = fleet.indexOf(name);
  return index === undefined ? undefined : fleet.hosts[index];
}
