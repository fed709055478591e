import { keyOf, type Store } from "../../adapters/store/store.ts";
import { isObject, type JsonObject, own, sameJson } from "../../core/json.ts";
import { problemAt, quote } from "../../core/problems.ts";
import type { Admitted, Vet } from "../../core/resources/admission.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { namespaceOffloadingKind } from "../../core/resources/namespace-offloading.ts";
import { nodeKind } from "../../core/resources/node.ts";
import { nodeMaintenanceKind } from "../../core/resources/node-maintenance.ts";
import { optionsRefOf, virtualNodeKind } from "../../core/resources/virtual-node.ts";
import { vkOptionsTemplateKind } from "../../core/resources/vk-options-template.ts";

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

  async function vetNewVirtualNode({ object }: Admitted, batch: readonly Admitted[]) {
    const node = virtualNodeKind.schema.parse(object);
    const { name } = node.metadata;
    const problems = [];
    if (await cluster?.get({ kind: nodeKind, name })) {
      problems.push(problemAt(["metadata", "name"], `there is a Node ${quote(name)} already`));
    }
    const ref = optionsRefOf(node);
    const isIt = (it: Admitted) =>
      it.kind === vkOptionsTemplateKind && ref && keyOf(it.object.metadata) === keyOf(ref);
    if (ref && !batch.some(isIt) && !(await store.get({ kind: vkOptionsTemplateKind, ...ref }))) {
      const message = `there is no VkOptionsTemplate ${quote(keyOf(ref))}`;
      problems.push(problemAt(["spec", "vkOptionsTemplateRef"], message));
    }
    return problems;
  }

  return async (admitted, read, batch = []) => {
    const { kind, object } = admitted;
    if (kind === namespaceOffloadingKind) return remappingProblems(object, await read());
    if (!kind.immutable) return [];
    const current = await read();
    if (current) {
      return kind.immutable.flatMap((field) => {
        const was = fieldOf(current.spec, field);
        if (sameJson(was, fieldOf(object.spec, field))) return [];
        return problemAt(["spec", field], `cannot change from ${quote(was)}; make another object`);
      });
    }
    if (kind === virtualNodeKind) return vetNewVirtualNode(admitted, batch);
    if (kind !== nodeMaintenanceKind) return [];
    const { nodeName } = nodeMaintenanceKind.schema.parse(object).spec;
    if (await hasMachine(nodeName, batch)) return [];
    const kinds = cluster ? "Node or Hypervisor" : "Hypervisor";
    return [problemAt(["spec", "nodeName"], `there is no ${kinds} ${quote(nodeName)}`)];
  };
}

/** Another remote namespace would end every pod in the present one. */
function remappingProblems(object: JsonObject, current: JsonObject | undefined) {
  const mappingOf = ({ spec }: JsonObject) => {
    const strategy = fieldOf(spec, "namespaceMappingStrategy") ?? "DefaultName";
    return [strategy, strategy === "SelectedName" && fieldOf(spec, "remoteNamespaceName")];
  };
  if (!current || sameJson(mappingOf(current), mappingOf(object))) return [];
  const message =
    "the remote namespace cannot change; delete the object, which ends the pods there";
  return [problemAt(["spec", "namespaceMappingStrategy"], message)];
}
