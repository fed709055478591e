import type { Store } from "../../adapters/store/store.ts";
import { hostReportOf } from "../../core/domains/vms/host-report.ts";
import type { VmKnowledgeBase } from "../../core/domains/vms/knowledge.ts";
import { slotOf } from "../../core/domains/vms/slots.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import { type Hypervisor, hypervisorKind } from "../../core/resources/hypervisor.ts";
import { type Kind, statusOwnerAnnotation } from "../../core/resources/kind.ts";
import { pipelineKind } from "../../core/resources/pipeline.ts";
import { committedResourceKind, projectQuotaKind } from "../../core/resources/quota.ts";
import { reservationKind } from "../../core/resources/reservation.ts";
import type { Log } from "../log.ts";
import { type Consumer, type Feed, Mirror } from "../mirror.ts";
import type { AgentRoll } from "./agent-roll.ts";
import type { Scheduler } from "./scheduler.ts";

type Listeners = Readonly<{
  knowledge: VmKnowledgeBase;
  agents: AgentRoll;
  onHypervisor(hypervisor: Hypervisor): void;
}>;

/** The resources that the VM scheduler follows, each into its place. */
export function vmFeeds(
  store: Store,
  { ledger, pipelines }: Scheduler<VmTerms>,
  { knowledge, agents, onHypervisor }: Listeners,
  log: Log,
): Feed[] {
  const feed = <T>(kind: Kind<T>, consume: Consumer<T>) =>
    new Mirror(store, kind, consume, log, { optional: kind.kind !== hypervisorKind.kind });
  return [
    feed(hypervisorKind, (name, hypervisor) => {
      const report = hypervisor && hostReportOf(hypervisor);
      if (report) ledger.putHost(report);
      else ledger.deleteHost(name);
      const hasAgent = hypervisor?.metadata.annotations?.[statusOwnerAnnotation] === "agent";
      agents.enrol(name, hasAgent ? report?.name : undefined);
      if (hypervisor) onHypervisor(hypervisor);
    }),
    feed(reservationKind, (name, reservation) => {
      const slot = reservation && slotOf(reservation);
      if (slot) ledger.putSlot(slot);
      else ledger.deleteSlot(name);
    }),
    feed(pipelineKind, (name, pipeline) => pipelines.set(name, pipeline?.spec)),
    feed(committedResourceKind, (name, commitment) => knowledge.setCommitment(name, commitment)),
    feed(projectQuotaKind, (name, quota) => knowledge.setQuota(name, quota)),
  ];
}
