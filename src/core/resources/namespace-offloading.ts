import { z } from "zod";
import { type Labelled, nodeSelectorTerm, selectsNode } from "../selector.ts";
import { condition } from "./fields.ts";
import { type Kind, resourceSchema } from "./kind.ts";
import { offloadingApi } from "./offloading-names.ts";

/** A namespace opts in with a NamespaceOffloading of this name. */
export const offloadingName = "offloading";

const spec = z.object({
  namespaceMappingStrategy: z
    .enum(["DefaultName", "EnforceSameName", "SelectedName"])
    .optional()
    .describe("How the remote namespace is named. Default: NAMESPACE-CLUSTER, after this cluster."),
  remoteNamespaceName: z.string().optional().describe("For SelectedName."),
  podOffloadingStrategy: z
    .enum(["LocalAndRemote", "Remote", "Local"])
    .optional()
    .describe("Where new pods may run. Default LocalAndRemote."),
  clusterSelector: z
    .object({ nodeSelectorTerms: z.array(nodeSelectorTerm).optional() })
    .optional()
    .describe("Which virtual nodes, by their labels. Without terms, all."),
});
export type OffloadingSpec = z.output<typeof spec>;

const status = z.object({
  remoteNamespaceName: z.string().optional(),
  offloadingPhase: z.string().optional(),
  remoteNamespacesConditions: z.record(z.string(), z.array(condition)).optional(),
  observedGeneration: z.int().optional(),
});

const schema = resourceSchema({ spec: spec.optional(), status: status.optional() });
export type NamespaceOffloading = z.output<typeof schema>;

export const namespaceOffloadingKind: Kind<NamespaceOffloading> = {
  apiVersion: offloadingApi,
  kind: "NamespaceOffloading",
  plural: "namespaceoffloadings",
  shortNames: ["nso"],
  namespaced: true,
  schema,
  exhaustive: true,
  statusOwner: "the virtual kubelets",
  columns: [
    { name: "Pods", path: ".spec.podOffloadingStrategy" },
    { name: "Remote", path: ".status.remoteNamespaceName" },
    { name: "Phase", path: ".status.offloadingPhase" },
  ],
};

/** Whether a namespace has opted in to this virtual node. */
export function selectsVirtualNode({ spec }: NamespaceOffloading, node: Labelled): boolean {
  const { nodeSelectorTerms = [] } = spec?.clusterSelector ?? {};
  return nodeSelectorTerms.length === 0 || selectsNode({ nodeSelectorTerms }, node);
}
