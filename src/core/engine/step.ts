import { z } from "zod";
import type { Need } from "../knowledge/knowledge-base.ts";
import type { Fleet } from "../ledger/fleet.ts";
import type { Host } from "../ledger/host.ts";
import type { Facts, Reasons, Verdict } from "../ledger/verdict.ts";
import type { Workload } from "../ledger/workload.ts";
import type { Checked, Path } from "../problems.ts";
import type { Reading } from "./explanation.ts";
import { readParams } from "./params.ts";
import type { SizeRange } from "./size-range.ts";

/** The types in which one domain's steps speak. */
export type Terms = Readonly<{ workload: Workload; facts: unknown; knowledge: unknown }>;

export type HostOf<T extends Terms> = Host<T["facts"]>;

export type StepContext<T extends Terms> = Readonly<{
  /** With nothing of the workload's own counted against it. */
  fleet: Fleet<T["facts"]>;
  knowledge: T["knowledge"];
  now: number;
  /** Adds a remark to the explanation. */
  note(text: string): void;
  /** Counts an event in the metrics. Keep the label values few. */
  count(event: string, labels?: Readonly<Record<string, string>>): void;
}>;

export type Scene<T extends Terms> = Pick<StepContext<T>, "fleet" | "knowledge">;

export type FilterContext<T extends Terms> = StepContext<T> &
  Readonly<{
    /** For a host that lacks the data: a pass if the pipeline trusts the caller, else `never`. */
    noData(code: string, facts?: Facts): Verdict;
  }>;

export type WeigherContext<T extends Terms> = StepContext<T> &
  Readonly<{
    /** The live hosts that passed the filters. There is one, unless it `weighsAnyHost`. */
    survivors: readonly HostOf<T>[];
    /** Of the survivors. */
    sizes: Readonly<Omit<SizeRange, "add">>;
    bestCallerWeight: number;
    /** Says what the weigher goes by. It is asked only about the hosts that are explained. */
    explainWith(read: Read<T>): void;
  }>;

export type Read<T extends Terms> = (host: HostOf<T>) => Reading[];

export type Judge<T extends Terms> = (host: HostOf<T>) => Verdict;

/** Gives an activation: 0 is neutral, and the score gains `multiplier × tanh(activation)`. */
export type Weigh<T extends Terms> = (host: HostOf<T>, callerWeight: number) => number;

/** How a request or a pipeline wants room to be counted. */
export type Accounting = Readonly<{
  /** Reserved room is closed even to its owner. */
  lockSlots: boolean;
  emptyHosts: boolean;
  ignoredSlotTypes: readonly string[];
}>;

export const trueAccounting: Accounting = {
  lockSlots: false,
  emptyHosts: false,
  ignoredSlotTypes: [],
};

type Definition<Params, Context, PerHost, T extends Terms> = Readonly<{
  name: string;
  /** One sentence, for the reference. */
  summary?: string;
  params?: z.ZodType<Params>;
  /**
   * Runs once per request, and returns nothing when the step does not apply to it. Neither it
   * nor its result may do I/O or change its arguments; the result may see a host twice.
   */
  prepare(params: Params, workload: T["workload"], context: Context): PerHost | undefined;
}>;

type FilterTraits<T extends Terms> = Readonly<{
  reasons?: Reasons;
  /**
   * The fate of a host that is not live. `keep` is the default, `drop` gives it `noData`,
   * and `judge` asks the filter as for any other.
   */
  withoutData?: "keep" | "drop" | "judge";
  /**
   * True if, for this workload, it reads nothing of a host but its zone, traits, facts and
   * `closed`. It is then asked once for all the hosts that agree in those.
   */
  byLikeness?: ((workload: T["workload"]) => boolean) | undefined;
}>;

export type FilterDefinition<Params, T extends Terms> = FilterTraits<T> &
  Definition<Params, FilterContext<T>, Judge<T>, T> &
  Readonly<{ accounting?(params: Params): Accounting }>;

type WeigherTraits = Readonly<{
  /** It goes by a host's name alone, so it also weighs those that have no current figures. */
  weighsAnyHost?: boolean | undefined;
}>;

/** A Pipeline's status says which of these are lacking. */
type Needs<Params> = Readonly<{ needs?(params: Params): readonly Need[] }>;
type Needing = Readonly<{ needs?: readonly Need[] | undefined }>;

export type WeigherDefinition<Params, T extends Terms> = WeigherTraits &
  Needs<Params> &
  Definition<Params, WeigherContext<T>, Weigh<T>, T>;

/** A workload that should leave its host. */
export type Detection = Readonly<{ workload: string; host: string; reason: string }>;

export type DetectorContext<T extends Terms> = Pick<StepContext<T>, "fleet" | "knowledge" | "now">;

export type DetectorDefinition<Params, T extends Terms> = Described<Params> &
  Needs<Params> &
  Readonly<{ detect(params: Params, context: DetectorContext<T>): readonly Detection[] }>;

/** A step bound to its params. Each use in a pipeline has its own. */
export type Bound<Context, PerHost, T extends Terms> = Readonly<{
  prepare(workload: T["workload"], context: Context): PerHost | undefined;
  accounting?: Accounting | undefined;
}>;

export type Step<Role, Use> = Readonly<{
  role: Role;
  name: string;
  summary?: string;
  params: z.ZodType;
  bind(params: unknown, at: Path): Checked<Use>;
}>;

export type BoundFilter<T extends Terms> = Bound<FilterContext<T>, Judge<T>, T> & FilterTraits<T>;
export type BoundWeigher<T extends Terms> = Bound<WeigherContext<T>, Weigh<T>, T> &
  WeigherTraits &
  Needing;
export type BoundDetector<T extends Terms> = Needing &
  Readonly<{ detect(context: DetectorContext<T>): readonly Detection[] }>;
export type Detector<T extends Terms> = Step<"detector", BoundDetector<T>>;
export type Filter<T extends Terms> = Step<"filter", BoundFilter<T>>;
export type Weigher<T extends Terms> = Step<"weigher", BoundWeigher<T>>;

const noParams: z.ZodType = z.strictObject({});

type Described<Params> = Readonly<{ name: string; summary?: string; params?: z.ZodType<Params> }>;

function defineStep<Role, Params, Use>(
  role: Role,
  { name, summary, params = noParams.pipe(z.custom<Params>()) }: Described<Params>,
  use: (params: Params) => Use,
): Step<Role, Use> {
  return {
    role,
    name,
    summary,
    params,
    bind(input, at) {
      const read = readParams(params, input, at);
      return read.ok ? { ok: true, value: use(read.value) } : read;
    },
  };
}

/** `defineFilter`, `defineWeigher` and `defineDetector` for one domain. */
export function stepKit<T extends Terms>() {
  return {
    defineFilter<Params>(definition: FilterDefinition<Params, T>): Filter<T> {
      return defineStep("filter", definition, (params) => ({
        reasons: definition.reasons,
        withoutData: definition.withoutData,
        byLikeness: definition.byLikeness,
        accounting: definition.accounting?.(params),
        prepare: (workload, context) => definition.prepare(params, workload, context),
      }));
    },
    defineWeigher<Params>(definition: WeigherDefinition<Params, T>): Weigher<T> {
      return defineStep("weigher", definition, (params) => ({
        weighsAnyHost: definition.weighsAnyHost,
        needs: definition.needs?.(params),
        prepare: (workload, context) => definition.prepare(params, workload, context),
      }));
    },
    defineDetector<Params>(definition: DetectorDefinition<Params, T>): Detector<T> {
      return defineStep("detector", definition, (params) => ({
        needs: definition.needs?.(params),
        detect: (context) => definition.detect(params, context),
      }));
    },
  };
}
