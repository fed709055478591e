import type { z } from "zod";
import type { PipelineSpec, SchedulingDomain, Scope, StepSpec } from "../resources/pipeline.ts";
import type { Detector, Filter, HostOf, Scene, Terms, Weigher } from "./step.ts";

export type SpecSelector = NonNullable<Scope["specSelectors"]>[number];
export type HostSelector = NonNullable<Scope["hostSelectors"]>[number];

export type StepCatalog<T extends Terms> = Readonly<{
  filters: readonly Filter<T>[];
  weighers: readonly Weigher<T>[];
  /** Every pipeline has these, unless it lists them in its own way. */
  standingWeighers?: readonly StepSpec[];
  detectors?: readonly Detector<T>[];
}>;

/** All that the engine needs to know about one kind of workload. */
export type Domain<T extends Terms> = StepCatalog<T> &
  Readonly<{
    name: SchedulingDomain;
    /** Pipelines that need no installing, by name. */
    builtIns: ReadonlyMap<string, PipelineSpec>;
    /** Reads a workload back from the journal. */
    workload: z.ZodType<T["workload"]>;
    /** The facts of a host that Berth has never heard of. */
    blankFacts: T["facts"];
    /** The filters that apply to this workload whatever its pipeline lists. */
    guardsFor(workload: T["workload"]): readonly Filter<T>[];
    /** The keys to the slots that this workload may use. */
    keysOf(workload: T["workload"], lockSlots: boolean): readonly string[];
    /** Whether its ledger follows which sizes are in demand, for a weigher that asks for `scarcity`. */
    learnsSizes?: boolean;
    /** Whether it may take the room of planned moves, where there is no other. */
    isUrgent?(workload: T["workload"]): boolean;
    /** Plain data that a hold keeps, so that the domain's rules can count the workload on its host. */
    footprintOf?(workload: T["workload"], host: HostOf<T>, scene: Scene<T>): unknown;
    matchesWorkload(selector: SpecSelector, workload: T["workload"]): boolean;
    matchesHost(selector: HostSelector, host: HostOf<T>): boolean;
  }>;
