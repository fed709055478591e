import type { VmTerms } from "../../core/domains/vms/vm.ts";
import type { Describe } from "../../core/planner/itinerary.ts";
import type { Survey } from "./survey.ts";

type Terms = Readonly<{
  /** Such a host is about to be emptied: its VMs have plans of their own, and it is no target. */
  isLeaving(host: string): boolean;
  recentlyMoved?: ReadonlySet<string> | undefined;
}>;

/** For plans that may choose which VMs to move. `staying` counts, by cause, those that may not. */
export function volunteers(survey: Survey, { isLeaving, recentlyMoved }: Terms) {
  const staying: Record<string, number> = {};
  const stay = (cause: string) => {
    staying[cause] = (staying[cause] ?? 0) + 1;
    return undefined;
  };
  const describe: Describe<VmTerms> = async (id, host) => {
    if (isLeaving(host)) return stay("host-in-maintenance");
    if (recentlyMoved?.has(id)) return stay("recently-moved");
    const appraisal = await survey.vm(id, host);
    if (appraisal.kind === "gone") return undefined;
    if (appraisal.kind === "blocked") return stay(appraisal.blocker.code);
    const { item } = appraisal;
    const objection: typeof item.objection = (target, ...rest) =>
      isLeaving(target.name) ? "is about to be emptied" : item.objection?.(target, ...rest);
    return { ...item, objection };
  };
  return { describe, staying };
}
