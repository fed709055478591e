import { expect, test } from "vitest";
import { anOffloading, aVirtualNode, someVkOptions } from "../../../test/support/virtual-nodes.ts";
import { describeProblem } from "../../core/problems.ts";
import { admission } from "./admit.ts";

const admit = admission([], () => []);
const node = (spec) => aVirtualNode("east", spec);
const quota = (hard) =>
  node({ resourceQuota: { hard: { cpu: 1, memory: "1Gi", pods: 9, ...hard } } });
const selecting = (requirement) =>
  anOffloading("a", {
    clusterSelector: { nodeSelectorTerms: [{ matchExpressions: [requirement] }] },
  });

test.each([
  [node({ clusterID: "East_1" }), /spec.clusterID: must be lower-case/],
  [node({ kubeconfigSecretRef: undefined }), /spec.kubeconfigSecretRef: is required/],
  [node({ createNod: false }), /did you mean "createNode"/],
  [aVirtualNode("e".repeat(64)), /metadata.name: .* 63/],
  [quota({ cpu: "0" }), /hard.cpu: must be above 0/],
  [quota({ memory: "8 GB" }), /hard.memory: must be a quantity/],
  [node({ labels: { "liqo.io/type": "real" } }), /must be "virtual-node"/],
  [node({ labels: { "liqo.io/remote-cluster-id": "west" } }), /must be "east"/],
  [node({ labels: { team: "a b" } }), /labels.team: must be at most 63/],
  [node({ annotations: { "a/b/c": "" } }), /"a\/b\/c" is no key/],
  [node({ taints: [{ key: "k", effect: "NoShedule" }] }), /did you mean "NoSchedule"/],
  [
    node({ template: { spec: { template: [] } } }),
    /spec.template.spec.template: must be an object/,
  ],
  [someVkOptions("o", { extraLabels: { "-": "" } }), /is no key/],
  [{ ...anOffloading("a"), metadata: { name: "mine" } }, /metadata.name: must be "offloading"/],
  [anOffloading("a", { namespaceMappingStrategy: "SelectedName" }), /remoteNamespaceName: is req/],
  [selecting({ key: "k", operator: "in", values: ["v"] }), /did you mean "In"/],
  [selecting({ key: "k", operator: "In" }), /values: In takes some/],
  [{ ...node({}), apiVersion: "virtualkubelet.liqo.io/v1alpha1" }, /clusterIdentity: is required/],
])("what cannot work is refused: %#", (document, want) => {
  expect(admit(document).problems.map(describeProblem)).toEqual([expect.stringMatching(want)]);
});

test.each([
  [quota({ cpu: "500m" }), []],
  [node({ createNode: false, resourceQuota: undefined }), []],
  [node({ resourceQuota: { hard: { cpu: 1, memory: "1Gi" } } }), [/the webhook sets 110/]],
  [node({ storageClasses: [{ storageClassName: "liqo" }] }), [/only pods are offloaded/]],
  [someVkOptions("o", { containerImage: "ghcr.io/liqotech/virtual-kubelet:v1" }), [/Berth's own/]],
  [anOffloading("a", { remoteNamespaceName: "b" }), [/no effect unless/]],
])("what can work is admitted: %#", (document, wanted) => {
  const { ok, warnings } = admit(document);
  expect(ok).toBe(true);
  expect(warnings.map(describeProblem)).toEqual(wanted.map((it) => expect.stringMatching(it)));
});
