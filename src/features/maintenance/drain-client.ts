import type { ApiClient } from "../../adapters/kubernetes/client.ts";
import { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import { hasReason, retryingConflicts } from "../../adapters/store/api-error.ts";
import { pagesOf, refOf } from "../../adapters/store/store.ts";
import { type Condition, withConditions } from "../../core/resources/fields.ts";
import { applyPath } from "../../core/resources/kind.ts";
import {
  nodeMaintenanceKind as kind,
  type NodeMaintenance,
} from "../../core/resources/node-maintenance.ts";
import { machineHealth, machineList, machinesPath } from "./drain-format.ts";
import { annotations, isGranted } from "./request.ts";

const requestorID = "berth-drain";

export type Terms = Pick<NodeMaintenance["spec"], "drainSpec" | "berth">;

/** maintenance-operator's CRD has no `spec.berth`, and the API server drops it without a word. */
function droppedFrom({ spec }: NodeMaintenance, { berth = {} }: Terms): string[] {
  const given = Object.entries(berth).filter(([, value]) => value !== undefined);
  return spec.berth ? [] : given.map(([field]) => `spec.berth.${field}`);
}

/** The requests that `berth drain` makes, through a server's API. */
export class DrainClient {
  readonly #client: ApiClient;
  readonly #store: RemoteStore;

  constructor(client: ApiClient) {
    this.#client = client;
    this.#store = new RemoteStore(client);
  }

  /** By host. */
  async requests(): Promise<Map<string, NodeMaintenance>> {
    const own = (await this.everyRequest()).filter(({ spec }) => spec.requestorID === requestorID);
    return new Map(own.map((it) => [it.spec.nodeName, it]));
  }

  async everyRequest(): Promise<NodeMaintenance[]> {
    const all: NodeMaintenance[] = [];
    for await (const { items } of pagesOf(this.#store, kind)) {
      all.push(...items.map((item) => kind.schema.parse(item)));
    }
    return all;
  }

  /** Takes over those that exist. If the store drops a term, it withdraws the new ones and throws. */
  async request(hosts: readonly string[], namespace: string, terms: Terms): Promise<void> {
    const before = await this.requests();
    await this.#apply(hosts, namespace, terms);
    const after = await this.requests();
    const stored = hosts.flatMap((host) => after.get(host) ?? []);
    const dropped = new Set(stored.flatMap((request) => droppedFrom(request, terms)));
    if (dropped.size === 0) return;
    await this.withdraw(stored.filter(({ spec }) => !before.has(spec.nodeName)));
    throw new Error(
      `the installed NodeMaintenance CRD drops ${[...dropped].join(" and ")}, so the new requests were withdrawn; do without, or install the CRD that berth crds prints`,
    );
  }

  /** In one call, so that the first plan knows of the others. */
  async #apply(hosts: readonly string[], namespace: string, terms: Terms): Promise<void> {
    const items = hosts.map((nodeName) => ({
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      metadata: {
        name: `drain-${nodeName}`,
        namespace,
        annotations: { [annotations.neverExpires]: "true" },
      },
      spec: { requestorID, nodeName, ...terms },
    }));
    await this.#client.json({ method: "POST", path: applyPath, body: { items } });
  }

  /** The pending ones first, or the end of the others would let them begin. */
  async withdraw(requests: readonly NodeMaintenance[]): Promise<void> {
    const rank = (request: NodeMaintenance) => Number(isGranted(request));
    for (const request of requests.toSorted((a, b) => rank(a) - rank(b))) {
      await this.#store.delete(refOf(kind, request)).catch((error: unknown) => {
        if (!hasReason(error, "NotFound")) throw error;
      });
    }
  }

  /** A failure keeps the host closed and its slot taken. Without a message, it is taken back. */
  async setFailure(request: NodeMaintenance, message?: string): Promise<void> {
    const ref = refOf(kind, request);
    const failure: Condition = {
      type: "RequestorFailed",
      status: message ? "True" : "False",
      reason: "FailedMaintenance",
      message: message ?? "",
    };
    await retryingConflicts(async () => {
      const current = await this.#store.get(ref);
      if (!current) return;
      const { status } = kind.schema.parse(current);
      const conditions = withConditions(status?.conditions, [failure], Date.now());
      await this.#store.replace(kind, { ...current, status: { ...status, conditions } }, "status");
    });
  }

  async health(host: string) {
    const path = `${machinesPath}/${encodeURIComponent(host)}`;
    return machineHealth.parse(await this.#client.json({ path }));
  }

  /** As requests have them. A host that is gone keeps the name that it was given. */
  async namesOf(hosts: readonly string[], selector: string | undefined): Promise<string[]> {
    if (!selector) {
      return Promise.all(
        hosts.map((host) =>
          this.health(host).then(
            ({ name }) => name,
            () => host,
          ),
        ),
      );
    }
    const list = await this.#client.json({ path: machinesPath, query: { selector } });
    return machineList.parse(list).items.map(({ name }) => name);
  }
}
