import { z } from "zod";
import type { Host } from "../../core/ledger/host.ts";
import { type Checked, check } from "../../core/problems.ts";
import type { KpiSpec } from "../../core/resources/kpi.ts";
import type { Work } from "../../core/work.ts";
import { Inputs, Lacking, type Stock } from "../../runtime/inputs.ts";
import type { Family } from "./families.ts";
import type { Shelf, Shelves } from "./shelves.ts";

export type KpiStock = Stock & Readonly<{ shelves: Shelves; fleet(): readonly Host[] }>;

/** What a Knowledge can read, and also objects and the VM ledger. */
export class KpiInputs extends Inputs {
  readonly #stock: KpiStock;

  constructor(spec: KpiSpec, stock: KpiStock) {
    super(spec, stock);
    this.#stock = stock;
  }

  objects<Digest>(choose: (shelves: Shelves) => Shelf<Digest>): readonly Digest[] {
    const shelf = choose(this.#stock.shelves);
    if (shelf.problem) throw new Lacking(shelf.problem);
    return this.track(() => shelf.all);
  }

  /** It changes all the time, so it is read like the clock. */
  fleet(): readonly Host[] {
    this.now();
    return this.#stock.fleet();
  }
}

/** Reads at once, and throws `Lacking`. The work that it gives is done only for a scrape. */
export type Survey = (inputs: KpiInputs) => Work<readonly Family[]>;

export type Impl = Readonly<{ name: string; bind(opts: unknown): Checked<Survey> }>;

type Definition<Options, Data> = Readonly<{
  name: string;
  options?: z.ZodType<Options>;
  read(from: KpiInputs, options: Options): Data;
  measure(data: Data, options: Options): Work<readonly Family[]>;
}>;

const noOptions: z.ZodType = z.strictObject({});

export function defineImpl<Options, Data>(definition: Definition<Options, Data>): Impl {
  const { name, options = noOptions.pipe(z.custom<Options>()), read, measure } = definition;
  return {
    name,
    bind(opts) {
      const checked = check(options, opts ?? {}, ["spec", "opts"]);
      if (!checked.ok) return checked;
      return { ok: true, value: (inputs) => measure(read(inputs, checked.value), checked.value) };
    },
  };
}

/** For an impl whose metrics Cortex has changed under the same name: gives whether to go back. */
export const olderEdition = (edition: string) =>
  z
    .strictObject({ berth: z.strictObject({ edition: z.literal(edition).optional() }).optional() })
    .transform(({ berth }) => berth?.edition !== undefined);
