import type { Domain } from "../../engine/domain.ts";
import type { PipelineSpec } from "../../resources/pipeline.ts";
import { cinder } from "./cinder.ts";
import { manila } from "./manila.ts";
import { blankPool } from "./pool.ts";
import type { StorageService } from "./service.ts";
import { netappCpu, poolCapacity, sourceBackend, spreadClaims } from "./steps.ts";
import { type StorageTerms, volume } from "./volume.ts";

export type StorageDomain = Domain<StorageTerms> &
  Readonly<{
    service: StorageService;
    /** For a call that names none. It is Cortex's name, so its Pipeline replaces the built-in. */
    defaultPipeline: string;
  }>;

function storageDomain(service: StorageService): StorageDomain {
  const { name } = service;
  const guards = [sourceBackend, poolCapacity(service)];
  const defaultPipeline = `${name}-external-scheduler`;
  const builtIn: PipelineSpec = {
    schedulingDomain: name,
    type: "filter-weigher",
    description: "Ranks as the caller did, until claims eat into a pool's room.",
    filters: guards.map(({ name }) => ({ name })),
    // Callers weigh from 0 to 1, so a pool with 8% of its room claimed can fall from first to last.
    weighers: [{ name: "spread_claims", multiplier: 10 }],
    berth: { trustCaller: true },
  };
  return {
    name,
    service,
    defaultPipeline,
    filters: guards,
    weighers: [spreadClaims(service), netappCpu(service)],
    builtIns: new Map([[defaultPipeline, builtIn]]),
    workload: volume,
    blankFacts: blankPool,
    guardsFor: () => guards,
    keysOf: () => [],
    matchesWorkload: ({ value }, { flavor }) =>
      typeof value === "string" ? flavor.includes(value) : !value,
    matchesHost: () => false,
  };
}

export const cinderDomain = storageDomain(cinder);
export const manilaDomain = storageDomain(manila);
