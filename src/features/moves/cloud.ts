import type { Manner } from "../../core/domains/vms/moving/appraisal.ts";

export type Guest = Readonly<{
  host: string | undefined;
  /** A `busy` VM is in the middle of some task. An `unfit` one cannot move as it is. */
  state: "running" | "stopped" | "busy" | "unfit";
  /** In the cloud's own words, for messages. */
  status: string;
}>;

export type Migration = Readonly<{
  id: string;
  /** Undefined for a resize or an evacuation. */
  method: Manner | undefined;
  source: string | undefined;
  target: string | undefined;
  state: "running" | "unconfirmed" | "done" | "failed";
  status: string;
  createdAt: number;
}>;

/** The VM is read after its migrations, so it is never behind them. */
export type Sighting = Readonly<{
  /** Undefined only if the cloud says that there is no such VM. */
  guest: Guest | undefined;
  migrations: readonly Migration[];
}>;

/** The cloud has answered that it does nothing. */
export type Refusal = Readonly<{ cause: string; isPassing: boolean }>;

/** What it takes to move VMs. If a write rejects, it may or may not have taken effect. */
export interface MoveCloud {
  look(vm: string, signal: AbortSignal): Promise<Sighting>;
  /** The VMs that have been migrated, or failed to be, within this time. */
  movedWithin(ms: number, signal: AbortSignal): Promise<ReadonlySet<string>>;
  /** Without a refusal the call is only accepted, and its migration may not be listed yet. */
  migrate(
    vm: string,
    method: Manner,
    target: string,
    signal: AbortSignal,
  ): Promise<Refusal | undefined>;
  confirm(vm: string, signal: AbortSignal): Promise<Refusal | undefined>;
  /** Stops a live migration, if the cloud still can. */
  abort(vm: string, migration: Migration, signal: AbortSignal): Promise<void>;
  /** Why a migration failed, if the cloud says. It never rejects. */
  causeOf(vm: string, migration: Migration, signal: AbortSignal): Promise<string | undefined>;
}
