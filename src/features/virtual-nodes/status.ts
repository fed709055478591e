import { type KnownRoom, roomOf } from "../../core/domains/pods/remote/room-report.ts";
import { ledgerName } from "../../core/domains/pods/requests.ts";
import { type Amounts, amountOf } from "../../core/ledger/amounts.ts";
import { formatQuantity } from "../../core/quantity.ts";
import { timestampOf } from "../../core/resources/fields.ts";
import type { Node } from "../../core/resources/node.ts";
import type {
  RemoteRoom,
  VirtualNodeCondition,
  VirtualNodeStatus,
} from "../../core/resources/virtual-node.ts";
import { describeTaint } from "../../core/taints.ts";
import { belongingTo, findDeployment } from "./checks.ts";
import type { KubeletPod } from "./kubelet-objects.ts";
import { isMadeFor } from "./manifests.ts";
import type { Situation } from "./situation.ts";

/** One condition, without its type and time. */
type State = Pick<VirtualNodeCondition, "status" | "reason" | "message">;
export type Report = Readonly<{ kubelet: State; node: State; room?: RemoteRoom | undefined }>;

/** What keeps a VirtualNode from being set up as its spec says. */
export type Hitch = Readonly<{ reason: string; message: string }>;

export const stalled = (hitch: Hitch): Report => ({
  kubelet: { status: "None", ...hitch },
  node: { status: "None", ...hitch },
});

/** One entry for each type. One whose status is unchanged keeps its time. */
export function statusOf(report: Report, before: VirtualNodeStatus | undefined, now: number) {
  const conditionOf = (type: VirtualNodeCondition["type"], state: State) => {
    const same = before?.conditions?.find((it) => it.type === type && it.status === state.status);
    return { type, ...state, lastTransitionTime: same?.lastTransitionTime ?? timestampOf(now) };
  };
  return {
    conditions: [conditionOf("VirtualKubelet", report.kubelet), conditionOf("Node", report.node)],
    berth: report.room && { room: report.room },
  } satisfies VirtualNodeStatus;
}

export function kubeletState(situation: Situation, hitch: Hitch | undefined): State {
  const { virtualNode, deployment, deployments, kubeletPods } = situation;
  if (!deployment || !isMadeFor(virtualNode, deployment)) {
    return { status: "None", ...(hitch ?? { reason: "Absent", message: "it has no Deployment" }) };
  }
  const { observedGeneration = 0, availableReplicas = 0, ...counts } = deployment.status ?? {};
  const { replicas: wanted = 1 } = deployment.spec;
  const status = availableReplicas > 0 ? "Running" : "Creating";
  if (hitch) return { status, ...hitch };
  const found = findDeployment(virtualNode, deployments);
  if (found.kind === "several") {
    return { status, reason: "SeveralDeployments", message: found.problem };
  }
  if (wanted === 0) return { status: "None", reason: "ScaledToZero", message: "it has no replica" };
  const available = `${availableReplicas} of ${wanted} replicas available`;
  const isRolledOut =
    observedGeneration >= (deployment.metadata.generation ?? 0) &&
    [availableReplicas, counts.updatedReplicas, counts.replicas].every((it) => it === wanted);
  if (isRolledOut) return { status, reason: "Available", message: available };
  const trouble =
    belongingTo(virtualNode, kubeletPods).map(troubleOf).find(Boolean) ??
    counts.conditions?.find(({ type }) => type === "ReplicaFailure")?.message;
  return {
    status,
    reason: "RollingOut",
    message: trouble ? `${available}; ${trouble}` : available,
  };
}

function troubleOf({ metadata, status }: KubeletPod): string | undefined {
  const [{ state, lastState } = {}] = status?.containerStatuses ?? [];
  const lastWords = state?.waiting && lastState?.terminated?.message?.trim().split("\n").at(-1);
  const unscheduled = status?.conditions?.find((it) => it.reason === "Unschedulable");
  const cause = lastWords || (state?.waiting ?? unscheduled)?.message;
  return cause && `pod ${metadata.name}: ${cause}`;
}

/** Of a VirtualNode that is to have a Node. */
export function nodeState({ node }: Situation, kubelet: State): State {
  if (!node) {
    if (kubelet.status === "None") return kubelet;
    const message = `waits for the virtual kubelet to register it: ${kubelet.message}`;
    return { status: "Creating", reason: "NotRegistered", message };
  }
  const ready = node.status?.conditions?.find(({ type }) => type === "Ready");
  const room = roomOf(node);
  if (ready?.status !== "True") {
    const cause = room?.state === "pending" ? room.why : (ready?.message ?? "it has no status");
    return { status: "Creating", reason: "NotReady", message: `the Node is not ready: ${cause}` };
  }
  const reason = node.spec?.unschedulable ? "Cordoned" : "Ready";
  return { status: "Running", reason, message: describeRoom(node) };
}

function describeRoom(node: Node): string {
  const { why, free = {}, largestGaps: [gap] = [] } = remoteRoomOf(node) ?? {};
  const words = ({ cpu = "0", memory = "0" }) => `${cpu} CPU and ${memory}`;
  if (gap) return `${words(free)} free over there; the largest gap has ${words(gap)}`;
  const room = roomOf(node);
  return room?.state === "known" ? whyNoGap(room) : `the remote's room is not known: ${why}`;
}

function whyNoGap({ pools }: KnownRoom): string {
  if (pools.length === 0) return "there is no remote node, or the offloadingPatch selects none";
  const [taint] = pools.flatMap(({ taints }) => taints);
  return taint && pools.every(({ taints }) => taints.length > 0)
    ? `every remote node has a taint, such as ${describeTaint(taint)}`
    : "every untainted remote node is full, cordoned or not ready";
}

const gapsShown = 3;

/** The Node's report, in Kubernetes' quantities. */
export function remoteRoomOf(node: Node): RemoteRoom | undefined {
  const room = roomOf(node);
  if (room?.state !== "known") return room;
  const quota = node.status?.allocatable ?? {};
  const asQuantities = (amounts: Amounts) =>
    Object.fromEntries(
      Object.keys(quota).map((it) => [it, quantityOf(it, amountOf(amounts, ledgerName(it)))]),
    );
  const gaps = room.pools.find(({ taints }) => taints.length === 0)?.gaps ?? [];
  return {
    state: room.state,
    free: asQuantities(room.free),
    largestGaps: gaps.slice(0, gapsShown).map(asQuantities),
  };
}

function quantityOf(resource: string, amount: number): string {
  if (resource === "cpu") return amount % 1000 === 0 ? `${amount / 1000}` : `${amount}m`;
  return /memory|storage|hugepages/.test(resource) ? formatQuantity(amount) : `${amount}`;
}
