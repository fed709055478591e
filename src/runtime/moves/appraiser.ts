import type { Journal } from "../../adapters/journal/journal.ts";
import type { Store } from "../../adapters/store/store.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import { type Hypervisor, novaAnnotations } from "../../core/resources/hypervisor.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import { Survey, type SurveyOptions } from "./survey.ts";

type Parts = Readonly<{
  scheduler: Scheduler<VmTerms>;
  store: Store;
  journal: Journal;
  /** For a VM with no recorded request, or whose pipeline is gone. */
  pipeline: string;
}>;

/**
 * Says whether VMs and reserved slots can leave their host, and under which rules.
 *
 *     const { items, blockers } = await appraiser.survey({ signal }).host("node-1");
 *     const plan = await planDrain(scheduler.fork(), items, options);
 */
export class Appraiser {
  readonly #parts: Parts;
  /** Only for the hosts whose Hypervisor has another name than they. */
  readonly #objects = new Map<string, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  notice(object: string, hypervisor: Hypervisor | undefined): void {
    const host = hypervisor?.metadata.annotations?.[novaAnnotations.host];
    if (host && host !== object) this.#objects.set(host, object);
  }

  /** One for each plan: it reads what many VMs share only once, and so it ages. */
  survey(options: SurveyOptions): Survey {
    const objectOf = (host: string) => this.#objects.get(host) ?? host;
    return new Survey({ ...this.#parts, objectOf }, options);
  }
}
