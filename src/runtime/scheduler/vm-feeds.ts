import type { Store } from "../../adapters/store/store.ts";
import { hostReportOf } from "../../core/domains/vms/host-report.ts";
import type { VmKnowledgeBase } from "../../core/domains/vms/knowledge.ts";
import type { VmHostFacts } from "../../core/domains/vms/vm.ts";
import type { HostReport } from "../../core/ledger/host.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { MultiMap } from "../../core/multimap.ts";
import { type Hypervisor, hypervisorKind } from "../../core/resources/hypervisor.ts";
import { type Kind, statusOwnerAnnotation } from "../../core/resources/kind.ts";
import { committedResourceKind, projectQuotaKind } from "../../core/resources/quota.ts";
import { reservationKind } from "../../core/resources/reservation.ts";
import type { Log } from "../log.ts";
import { type Consumer, type Feed, Mirror } from "../mirror.ts";
import type { AgentRoll } from "./agent-roll.ts";
import type { ReservationBook } from "./reservation-book.ts";

type Listeners = Readonly<{
  knowledge: VmKnowledgeBase;
  agents: AgentRoll;
  reservations: ReservationBook;
  onHypervisor(name: string, hypervisor: Hypervisor | undefined): void;
}>;

/** A host's name need not be its object's, so for a moment two objects may give the same. */
function byHostName<Facts>(ledger: Ledger<Facts>) {
  const byObject = new Map<string, HostReport<Facts>>();
  const byHost = new MultiMap<HostReport<Facts>>();
  return (object: string, report: HostReport<Facts> | undefined) => {
    const before = byObject.get(object);
    if (before) byHost.delete(before.name, before);
    if (report) {
      byObject.set(object, report);
      byHost.add(report.name, report);
      ledger.putHost(report);
    } else byObject.delete(object);
    if (!before || before.name === report?.name) return;
    const [other] = byHost.get(before.name);
    if (other) ledger.putHost(other);
    else ledger.deleteHost(before.name);
  };
}

/** The resources that the VM scheduler follows, each into its place. */
export function vmFeeds(
  store: Store,
  ledger: Ledger<VmHostFacts>,
  { knowledge, agents, reservations, onHypervisor }: Listeners,
  log: Log,
): Feed[] {
  const feed = <T>(kind: Kind<T>, consume: Consumer<T>) =>
    new Mirror(store, kind, consume, log, { optional: kind.kind !== hypervisorKind.kind });
  const putReport = byHostName(ledger);
  return [
    feed(hypervisorKind, (name, hypervisor) => {
      const report = hypervisor && hostReportOf(hypervisor);
      putReport(name, report);
      const hasAgent = hypervisor?.metadata.annotations?.[statusOwnerAnnotation] === "agent";
      agents.enrol(name, hasAgent ? report?.name : undefined);
      onHypervisor(name, hypervisor);
    }),
    feed(reservationKind, (name, reservation) => reservations.set(name, reservation)),
    feed(committedResourceKind, (name, commitment) => knowledge.setCommitment(name, commitment)),
    feed(projectQuotaKind, (name, quota) => knowledge.setQuota(name, quota)),
  ];
}
