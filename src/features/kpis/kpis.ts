import type { Store } from "../../adapters/store/store.ts";
import { sameJson } from "../../core/json.ts";
import { messageOf } from "../../core/problems.ts";
import { withConditions } from "../../core/resources/fields.ts";
import { type Kpi, kpiKind } from "../../core/resources/kpi.ts";
import type { Work } from "../../core/work.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import { paced, repeat } from "../../runtime/timing.ts";
import { merged, type Rendered } from "./families.ts";
import type { KpiInputs, KpiStock } from "./impl.ts";
import { openShelves } from "./shelves.ts";
import { standingOf, type Task } from "./standing.ts";

type Parts = Omit<KpiStock, "shelves"> & Readonly<{ store: Store; log: Log }>;

/** One KPI's families by name, and what they were made from. */
type Export = Readonly<{ inputs: KpiInputs; families: Promise<ReadonlyMap<string, Rendered>> }>;

type Entry = { kpi: Kpi; last?: Export | undefined };

const checkMs = 1000;

/** Exports the metrics of every KPI that is ready, and keeps their statuses true. */
export class Kpis {
  readonly #parts: Parts;
  readonly #entries = new Map<string, Entry>();
  /** Set while this replica leads. */
  #stock: KpiStock | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { store, log } = this.#parts;
    const stock = { ...this.#parts, shelves: openShelves({ store, log, signal }) };
    const loop = new ReconcileLoop("kpis", (name) => this.#report(name, stock), log);
    const notice = (name: string, kpi: Kpi | undefined) => {
      if (signal.aborted) return;
      if (!kpi) return void this.#entries.delete(name);
      const old = this.#entries.get(name);
      this.#entries.set(name, {
        kpi,
        last: sameJson(old?.kpi.spec, kpi.spec) ? old?.last : undefined,
      });
      loop.mark(name);
    };
    this.#stock = stock;
    await new Mirror(store, kpiKind, notice, log, { optional: true }).start(signal);
    // Data goes stale with no event to tell of it, and a check is a few lookups.
    const checking = repeat(checkMs, signal, () => {
      for (const name of this.#entries.keys()) loop.mark(name);
    });
    await Promise.all([loop.run(signal), checking]);
    this.#stock = undefined;
    this.#entries.clear();
  }

  /** In Prometheus' text format. A KPI is measured again only once its inputs have changed. */
  async scrape(prefix: string): Promise<Buffer[]> {
    const stock = this.#stock;
    if (!stock) return [];
    const byName = new Map<string, Rendered[]>();
    for (const entry of [...this.#entries.values()]) {
      const { task } = standingOf(entry.kpi.spec, stock, Date.now());
      const { inputs } = entry.last ?? {};
      if (!task || !inputs?.areUnchanged || inputs.clockReadAt !== undefined) {
        entry.last = task && {
          inputs: task.inputs,
          families: this.#measure(entry.kpi, task, prefix),
        };
      }
      for (const [name, family] of (await entry.last?.families) ?? []) {
        byName.set(name, [...(byName.get(name) ?? []), family]);
      }
    }
    const families: Buffer[][] = [];
    for (const parts of byName.values()) families.push(await paced(merged(parts)));
    return families.flat();
  }

  /** One KPI that breaks must not cost the server all its metrics. */
  #measure({ metadata: { name } }: Kpi, task: Task, prefix: string): Export["families"] {
    return paced(render(task, prefix)).catch((error) => {
      this.#parts.log.error({ name, cause: messageOf(error) }, "cannot measure a KPI");
      return new Map();
    });
  }

  async #report(name: string, stock: KpiStock): Promise<void> {
    const { metadata, spec, status: stored } = this.#entries.get(name)?.kpi ?? {};
    if (!metadata || !spec) return;
    const { readyCount, totalCount, ready } = standingOf(spec, stock, Date.now());
    const wanted = [{ ...ready, observedGeneration: metadata.generation }];
    const status = {
      readyDependencies: readyCount,
      totalDependencies: totalCount,
      dependenciesReadyFrac: totalCount > 0 ? `${readyCount}/${totalCount}` : "ready",
      conditions: withConditions(stored?.conditions, wanted, Date.now()),
    };
    if (sameJson(status, stored)) return;
    const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status };
    await this.#parts.store.patch({ kind: kpiKind, name }, patch, "status");
  }
}

function* render({ work }: Task, prefix: string): Work<Map<string, Rendered>> {
  const rendered = new Map<string, Rendered>();
  for (const family of yield* work) rendered.set(family.name, yield* family.render(prefix));
  return rendered;
}
