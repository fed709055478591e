import { expect, test } from "vitest";
import { aVirtualNode } from "../../../test/support/virtual-nodes.ts";
import { manifestsOf } from "./manifests.ts";
import { optionsOf } from "./options.ts";

const home = { clusterId: "home", namespace: "berth", role: "kubelets" };

function deploymentOf(spec = {}, named = {}) {
  const node = aVirtualNode("east", spec);
  const options = optionsOf(node, named, { containerImage: "berth:1" });
  const { deployment } = manifestsOf(node, options, home);
  const { metadata: pod, spec: podSpec } = deployment.spec.template;
  return { ...deployment, pod, container: podSpec.containers[0] };
}

const templateWith = (container) => ({
  template: {
    spec: { template: { spec: { containers: [{ name: "virtual-kubelet", ...container }] } } },
  },
});

test("the VirtualNode's word counts first, then the options', then the server's", () => {
  const named = { containerImage: "berth:2", createNode: false, disableNetworkCheck: true };
  const own = { createNode: true, ...templateWith({ image: "berth:3" }) };
  const seen = [deploymentOf(), deploymentOf({}, named), deploymentOf(own, named)].map(
    ({ container }) => [
      container.image,
      ...container.args.filter((it) => /=(true|false)/.test(it)),
    ],
  );
  expect(seen).toEqual([
    ["berth:1", "--create-node=true", "--node-check-network=true"],
    ["berth:2", "--create-node=false", "--node-check-network=false"],
    ["berth:3", "--create-node=true", "--node-check-network=false"],
  ]);
});

test("of a template that Liqo wrote, only what Berth's kubelet can use is kept", () => {
  const image = "ghcr.io/liqotech/virtual-kubelet:v1.0.0";
  const args = [
    ...["--nodename=stale", "--create-node", "--local-podcidr=10.0.0.0/16", "--kubeconfig=/x"],
    ...["--metrics-enabled", "--pod-reflection-workers", "10", "--create-node-later=1"],
  ];
  const { container } = deploymentOf({ createNode: false, ...templateWith({ image, args }) });
  const plain = deploymentOf({ createNode: false }).container;
  expect(container).toEqual({ ...plain, args: [...plain.args, "--pod-reflection-workers=10"] });
});

test("extra labels reach the Deployment and its pods, but never the selector or the identity", () => {
  const extraLabels = { team: "a", "liqo.io/virtual-node": "other" };
  const { metadata, pod, spec } = deploymentOf({}, { extraLabels });
  expect(spec.selector).toEqual(deploymentOf().spec.selector);
  expect(metadata.labels).toMatchObject({ ...spec.selector.matchLabels, team: "a" });
  expect(pod.labels).toEqual(metadata.labels);
});

test("a change of the patch rolls the pods, and one of the quota does not", () => {
  const { pod } = deploymentOf();
  expect(deploymentOf({ resourceQuota: { hard: { cpu: "1" } } }).pod).toEqual(pod);
  expect(deploymentOf({ offloadingPatch: { runtimeClassName: "kata" } }).pod).not.toEqual(pod);
});

test("a kubelet leaves a dead node long before its pods are evicted, unless the options say otherwise", () => {
  const own = { key: "node.kubernetes.io/unreachable", operator: "Exists" };
  const { tolerations } = deploymentOf({}, { tolerations: [own] }).spec.template.spec;
  // Kubernetes goes by the first that matches.
  expect(tolerations).toMatchObject([
    own,
    { key: "node.kubernetes.io/not-ready", effect: "NoExecute", tolerationSeconds: 30 },
    { key: "node.kubernetes.io/unreachable", effect: "NoExecute", tolerationSeconds: 30 },
  ]);
});
