import type { Ledger } from "../core/ledger/ledger.ts";
import { Kpis } from "../features/kpis/kpis.ts";
import type { Stock } from "../runtime/inputs.ts";
import type { Assembly, Site } from "./assembly.ts";

export function assembleKpis(
  { store, metrics, log }: Site,
  { rows, extracted }: Stock,
  vms: Ledger<unknown>,
): Assembly {
  const kpis = new Kpis({ store, rows, extracted, fleet: () => vms.hosts, log });
  metrics.include((prefix) => kpis.scrape(prefix));
  return { controllers: { kpis: (signal) => kpis.run(signal) } };
}
