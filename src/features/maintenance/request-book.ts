import { keyOf, type Part, refOf, type Store } from "../../adapters/store/store.ts";
import { type JsonObject, mergePatch, replacementPatch, sameJson } from "../../core/json.ts";
import { MultiMap } from "../../core/multimap.ts";
import { type Condition, withConditions } from "../../core/resources/fields.ts";
import {
  type MaintenanceStatus,
  type NodeMaintenance,
  nodeMaintenanceKind,
} from "../../core/resources/node-maintenance.ts";
import { annotations, type Phase, phaseOf } from "./request.ts";

export type Report = Readonly<{
  phase: Phase;
  message: string;
  /** Takes the place of these fields. */
  status?: Omit<MaintenanceStatus, "conditions"> | undefined;
}>;

type Patch = Readonly<{ metadata?: JsonObject; status?: JsonObject }>;

export type PhaseListener = (
  request: NodeMaintenance,
  report: Report,
  before: NodeMaintenance,
) => void;

type Listeners = Readonly<{
  onChange(key: string, before: NodeMaintenance | undefined): void;
  onPhase: PhaseListener;
}>;

/** Kubernetes takes 32 kB, and a table's cell far less. */
const longestMessage = 2000;

/** Every request. It knows its own writes at once, so that a round counts the grants of the last. */
export class RequestBook {
  readonly #store: Store;
  readonly #listeners: Listeners;
  readonly #requests = new Map<string, NodeMaintenance>();
  readonly #keysByName = new MultiMap<string>();

  constructor(store: Store, listeners: Listeners) {
    this.#store = store;
    this.#listeners = listeners;
  }

  get all(): NodeMaintenance[] {
    return [...this.#requests.values()];
  }

  get(key: string): NodeMaintenance | undefined {
    return this.#requests.get(key);
  }

  keysFor(nodeName: string): Iterable<string> {
    return this.#keysByName.get(nodeName);
  }

  readonly take = (key: string, request: NodeMaintenance | undefined): void => {
    const before = this.#requests.get(key);
    if (before && request && isOldNews(request, before)) return;
    if (before) this.#keysByName.delete(before.spec.nodeName, key);
    if (request) {
      this.#requests.set(key, request);
      this.#keysByName.add(request.spec.nodeName, key);
    } else this.#requests.delete(key);
    this.#listeners.onChange(key, before);
  };

  /** Like every write here, it fails if the request has changed since it was read. */
  patchMetadata(request: NodeMaintenance, metadata: JsonObject): Promise<NodeMaintenance> {
    return this.#patch(request, { metadata }, "main");
  }

  note(request: NodeMaintenance, what: keyof typeof annotations, value: string | null) {
    return this.patchMetadata(request, { annotations: { [annotations[what]]: value } });
  }

  async report(request: NodeMaintenance, report: Report): Promise<void> {
    const { phase, message } = report;
    const { status: current = {}, metadata } = request;
    const isNew = phase !== phaseOf(request);
    const said = { reason: phase, message: message.slice(0, longestMessage) };
    const observedGeneration = metadata.generation;
    const wanted: Condition[] = [
      { type: "Ready", status: phase === "Ready" ? "True" : "False", ...said, observedGeneration },
    ];
    if (phase === "DrainFailed" && isNew) {
      wanted.push({ type: "Failed", status: "True", ...said, observedGeneration });
    }
    const kept = current.conditions?.filter(
      (it) => it.type !== "Failed" || phase === "DrainFailed",
    );
    const conditions = withConditions(kept, wanted, Date.now());
    const status = replacementPatch(current, { ...current, ...report.status, conditions });
    if (sameJson(mergePatch(current, status), current)) return;
    const written = await this.#patch(request, { status }, "status");
    if (isNew) this.#listeners.onPhase(written, report, request);
  }

  async #patch(request: NodeMaintenance, patch: Patch, part: Part) {
    const { resourceVersion, uid } = request.metadata;
    const metadata = { ...patch.metadata, resourceVersion };
    const ref = refOf(nodeMaintenanceKind, request);
    const stored = await this.#store.patch(ref, { ...patch, metadata }, part);
    const written = nodeMaintenanceKind.schema.parse(stored);
    const key = keyOf(request.metadata);
    if (this.#requests.get(key)?.metadata.uid === uid) this.take(key, written);
    return written;
  }
}

function isOldNews({ metadata }: NodeMaintenance, { metadata: known }: NodeMaintenance) {
  return (
    known.uid === metadata.uid && Number(metadata.resourceVersion) <= Number(known.resourceVersion)
  );
}
