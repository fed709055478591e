import type { Store } from "../../adapters/store/store.ts";
import { isObject, own, sameJson } from "../../core/json.ts";
import { problemAt, quote } from "../../core/problems.ts";
import type { Admitted, Vet } from "../../core/resources/admission.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { nodeKind } from "../../core/resources/node.ts";
import { nodeMaintenanceKind } from "../../core/resources/node-maintenance.ts";

type Parts = Readonly<{
  store: Store;
  cluster: Store | undefined;
  /** Whether Nova calls a hypervisor so. */
  isHost(name: string): boolean;
}>;

const fieldOf = (spec: unknown, field: string) => (isObject(spec) ? own(spec, field) : undefined);

export function vetting({ store, cluster, isHost }: Parts): Vet {
  async function hasMachine(name: string, batch: readonly Admitted[]) {
    const isIt = ({ kind, object }: Admitted) =>
      kind === hypervisorKind && object.metadata.name === name;
    if (isHost(name) || batch.some(isIt)) return true;
    const found =
      (await store.get({ kind: hypervisorKind, name })) ??
      (await cluster?.get({ kind: nodeKind, name }));
    return found !== undefined;
  }

  return async ({ kind, object }, read, batch = []) => {
    if (!kind.immutable) return [];
    const current = await read();
    if (current) {
      return kind.immutable.flatMap((field) => {
        const was = fieldOf(current.spec, field);
        if (sameJson(was, fieldOf(object.spec, field))) return [];
        return problemAt(["spec", field], `cannot change from ${quote(was)}; make another object`);
      });
    }
    if (kind !== nodeMaintenanceKind) return [];
    const { nodeName } = nodeMaintenanceKind.schema.parse(object).spec;
    if (await hasMachine(nodeName, batch)) return [];
    const kinds = cluster ? "Node or Hypervisor" : "Hypervisor";
    return [problemAt(["spec", "nodeName"], `there is no ${kinds} ${quote(nodeName)}`)];
  };
}
