import { describe, expect, test } from "vitest";
import { aKubelet, aVirtualNode } from "../../../test/support/virtual-nodes.ts";
import { findDeployment, inconsistentPods, remainingPods } from "./checks.ts";

const node = aVirtualNode();
const strangers = [
  aKubelet("elsewhere", { metadata: { namespace: "other" } }),
  aKubelet("sibling", { labels: { "liqo.io/virtual-node": "east-2" } }),
  aKubelet("namesake", { labels: { "liqo.io/remote-cluster-id": "west" } }),
  aKubelet("gateway", { labels: { "offloading.liqo.io/component": "gateway" } }),
];

describe("finding the Deployment", () => {
  test("gives nothing among those of other namespaces, nodes and clusters", () => {
    expect(findDeployment(node, strangers)).toEqual({ kind: "none" });
  });

  test("gives the one, whatever its name and its other labels", () => {
    const deployment = aKubelet("renamed", { labels: { team: "changed" } });
    expect(findDeployment(node, [...strangers, deployment])).toEqual({ kind: "one", deployment });
  });

  test("names several", () => {
    expect(findDeployment(node, [aKubelet("a"), aKubelet("b")])).toEqual({
      kind: "several",
      problem: "2 Deployments (a, b) have its labels; delete all but one",
    });
  });
});

test("pod absence counts a pod in any phase, and no stranger", () => {
  const pods = ["Running", "Failed"].map((phase) => aKubelet(phase, { status: { phase } }));
  expect(remainingPods(node, strangers)).toBeUndefined();
  expect(remainingPods(node, pods)).toBe("2 pods of the virtual kubelet (Running, Failed)");
});

describe("flag consistency", () => {
  const isConsistent = (wanted: string, pods) =>
    inconsistentPods(node, pods, [wanted.split("=")]).length === 0;

  test.each([
    ["--create-node=false", "--create-node=false", true],
    ["--create-node=false", "--create-node=true", false],
    ["--create-node=false", "--create-node", false],
    ["--create-node=false", "--nodename=a", false],
    ["--create-node=false", "--create-node=true --create-node=false", true],
    ["--create-node=false", "--create-node false", false],
    ["--nodename=a", "--nodename a", true],
    ["--foo=1", "--foo=1 --foo-bar=2", true],
    ["--create-node=true", "--nodename=a", true],
    ["--create-node=false", "--create-node=0", true],
    ["--nodename=a", "--create-node --nodename=a", true],
  ])("wanted %s, given %s: %s", (wanted, args, want) => {
    const pod = aKubelet("pod", { args: ["virtual-kubelet", ...args.split(" ")] });
    expect(isConsistent(wanted, [pod])).toBe(want);
  });

  test("holds with no pods, and ignores other containers", () => {
    const spec = { containers: [{ name: "proxy", args: ["--create-node=true"] }] };
    expect(isConsistent("--create-node=false", strangers)).toBe(true);
    expect(isConsistent("--create-node=false", [aKubelet("pod", { spec })])).toBe(true);
  });

  test("names just the pods that differ", () => {
    const pods = [aKubelet("new", { args: ["--create-node=false"] }), aKubelet("old")];
    expect(inconsistentPods(node, pods, [["--create-node", "false"]])).toEqual(["old"]);
  });
});
