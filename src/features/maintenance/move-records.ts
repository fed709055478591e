import { MultiMap } from "../../core/multimap.ts";
import {
  type Descheduling,
  deschedulingLabels,
  type Ending,
  endingOf,
} from "../../core/resources/descheduling.ts";
import { findCondition } from "../../core/resources/fields.ts";

export type MoveRecord = Readonly<{
  name: string;
  plan: string;
  workload: string;
  host: string | undefined;
  ending: Ending | undefined;
  newHost: string | undefined;
  message: string;
}>;

/** What the mover says of each plan's moves. */
export class MoveRecords {
  readonly #byName = new Map<string, MoveRecord>();
  readonly #byPlan = new MultiMap<MoveRecord>();

  take(name: string, descheduling: Descheduling | undefined): void {
    const before = this.#byName.get(name);
    if (before) this.#byPlan.delete(before.plan, before);
    this.#byName.delete(name);
    const plan = descheduling?.metadata.labels?.[deschedulingLabels.plan];
    if (!descheduling || !plan) return;
    const { spec, status } = descheduling;
    const record = {
      ...{
        name,
        plan,
        workload: spec.ref ?? "",
        host: spec.prevHost,
        ending: endingOf(descheduling),
      },
      ...{ newHost: status?.newHost, message: findCondition(status, "Ready")?.message ?? "" },
    };
    this.#byName.set(name, record);
    this.#byPlan.add(plan, record);
  }

  hostOf(name: string): string | undefined {
    return this.#byName.get(name)?.host;
  }

  /** By workload: the moves that are open or have failed, and else the one that succeeded. */
  of(plan: string): Map<string, MoveRecord> {
    const records = [...this.#byPlan.get(plan)].filter(({ ending }) => ending !== "Cancelled");
    records.sort((a, b) => Number(b.ending === "Succeeded") - Number(a.ending === "Succeeded"));
    return new Map(records.map((it) => [it.workload, it]));
  }
}
