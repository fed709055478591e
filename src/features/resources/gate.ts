import { ApiError } from "../../adapters/store/api-error.ts";
import type { Store } from "../../adapters/store/store.ts";
import { limits } from "../../core/limits.ts";
import { InvalidInput, type Problem } from "../../core/problems.ts";
import type { Admit, Vet } from "../../core/resources/admission.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import type { KindName } from "../../core/resources/kind.ts";
import { heartbeatOf, leaseKind } from "../../core/resources/lease.ts";
import type { Caller } from "../../runtime/http/route.ts";

/** The store, and what stands between a caller and it. */
export type Gate = Readonly<{ store: Store; admit: Admit; vet: Vet; hostCount(): number }>;

export function invalid(what: string, problems: readonly Problem[]): ApiError {
  const { message } = new InvalidInput(problems);
  return new ApiError("Invalid", `${what} is invalid: ${message}`, problems.slice(0, 1000));
}

export function assertMayTouch({ role, host }: Caller, kind: KindName, name?: string): void {
  if (role !== "agent" || (kind === hypervisorKind && name === host)) return;
  if (kind === leaseKind && host && name === heartbeatOf(host)) return;
  throw new ApiError(
    "Forbidden",
    `this agent's token is for the Hypervisor "${host}" and its heartbeat alone`,
  );
}

export function assertRoomForHosts({ hostCount }: Gate, newHosts: number): void {
  if (newHosts === 0 || hostCount() + newHosts <= limits.hosts) return;
  throw new ApiError("Forbidden", `the fleet would exceed the limit of ${limits.hosts} hosts`);
}
