import {
  type RoomReport,
  roomAnnotation,
} from "../../../../core/domains/pods/remote/room-report.ts";
import { requestsOf } from "../../../../core/domains/pods/requests.ts";
import type { Amounts } from "../../../../core/ledger/amounts.ts";
import { parse } from "../../../../core/problems.ts";
import { nodeKind } from "../../../../core/resources/node.ts";
import { podKind } from "../../../../core/resources/pod.ts";
import { ownNodeLabels } from "../../../../core/resources/virtual-node.ts";
import { ReconcileLoop } from "../../../../runtime/reconcile-loop.ts";
import { type Context, isLeaving } from "../context.ts";
import { carries, podLabels } from "../ownership.ts";
import { originUidAnnotation } from "../pod-copy.ts";
import { isOver, type WholePod } from "../whole-pod.ts";
import { RemoteFleet } from "./remote-fleet.ts";
import { surveyRoom } from "./survey.ts";

/** Between reports, as each reaches all who watch Nodes. Surveying takes a tenth of the time at most. */
const pause = { leastMs: 250, perMsOfWork: 10 };

type Resident = Readonly<{ uid: string; size: Amounts; isHeldBack: boolean }>;

/** Keeps the Node's report of the remote's room up to date, for one term of a virtual kubelet. */
export class RoomReporter {
  readonly #context: Context;
  readonly #fleet: RemoteFleet;
  readonly #loop: ReconcileLoop;
  /** With their local sizes, which the scheduler goes by. The remote may change a copy's. */
  readonly #residents = new Map<string, Resident>();
  #published: string | undefined;
  #pauseMs = pause.leastMs;

  constructor(context: Context) {
    const { link, settings, log } = context;
    const ours = podLabels(settings);
    this.#context = context;
    this.#loop = new ReconcileLoop("room", () => this.#publish(), log);
    this.#fleet = new RemoteFleet({
      nodes: link.source(),
      pods: link.source({ fieldSelector: "status.phase!=Succeeded,status.phase!=Failed" }),
      originOf: (pod) =>
        carries(pod, ours) ? pod.metadata.annotations?.[originUidAnnotation] : undefined,
      onChange: () => this.#mark(),
      log,
    });
  }

  takePod(key: string, pod: WholePod | undefined): void {
    if (pod && !isOver(pod)) {
      const size = requestsOf(parse(podKind.schema, pod));
      const isHeldBack = pod.status.reason !== undefined;
      this.#residents.set(key, { uid: pod.metadata.uid ?? "", size, isHeldBack });
    } else this.#residents.delete(key);
    this.#mark();
  }

  /** Looks at the Node itself, where somebody may have changed the report. */
  review(): void {
    this.#published = undefined;
    this.#mark();
  }

  async run(): Promise<void> {
    const { link, signal } = this.#context;
    const following = link.whenUp(signal).then(
      () => this.#fleet.follow(signal).then(() => this.#mark()),
      () => {},
    );
    await Promise.all([following, this.#loop.run(signal)]);
  }

  #mark(): void {
    this.#loop.markAfter(this.#context.settings.nodename, this.#pauseMs);
  }

  #survey(): RoomReport {
    const { link, virtualNode } = this.#context;
    if (link.reach.state !== "up") return { state: "pending", why: link.reach.problem };
    const { doubt, nodes, judged } = this.#fleet;
    if (doubt) return doubt;
    const settled = [...this.#residents.values()].filter(
      ({ uid, isHeldBack }) => isHeldBack || judged.has(uid),
    );
    const sizes = settled.map(({ size }) => size);
    return surveyRoom(nodes, sizes, virtualNode().spec);
  }

  async #publish(): Promise<void> {
    const { local, settings, virtualNode } = this.#context;
    const start = performance.now();
    const report = this.#survey();
    this.#pauseMs = Math.max(pause.leastMs, (performance.now() - start) * pause.perMsOfWork);
    // A feed tells neither when it is denied nor when it has recovered.
    if (report.state === "pending") this.#mark();
    const text = JSON.stringify(report);
    if (text === this.#published) return;
    const ref = { kind: nodeKind, name: settings.nodename };
    const node = await local.get(ref);
    if (!node && !isLeaving(this.#context)) this.#mark();
    if (!node || !carries(node, ownNodeLabels(virtualNode().spec))) return;
    if (node.metadata.annotations?.[roomAnnotation] !== text) {
      const { uid } = node.metadata;
      await local.patch(ref, { metadata: { uid, annotations: { [roomAnnotation]: text } } });
    }
    this.#published = text;
  }
}
