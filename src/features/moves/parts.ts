import type { VmTerms } from "../../core/domains/vms/vm.ts";
import type { Log } from "../../runtime/log.ts";
import type { Appraiser } from "../../runtime/moves/appraiser.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import type { MoveCloud } from "./cloud.ts";
import type { MoveMeter } from "./metrics.ts";
import type { MovePolicy } from "./policy.ts";
import type { Records } from "./records.ts";

/** What the mover works with. */
export type MoverParts = Readonly<{
  scheduler: Scheduler<VmTerms>;
  appraiser: Pick<Appraiser, "survey">;
  records: Records;
  cloud: MoveCloud | undefined;
  policy: MovePolicy;
  /** Whether the hypervisor operator is emptying a host. */
  isEvicting(host: string): boolean;
  /** The hosts that wait for maintenance. */
  lastResort(): ReadonlySet<string>;
  meter: MoveMeter;
  log: Log;
}>;
