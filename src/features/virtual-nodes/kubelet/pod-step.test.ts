import { expect, test } from "vitest";
import { aCopyOf, aLocalPod, self, statusIn, stored } from "../../../../test/support/offloading.ts";
import { nextPodStep } from "./pod-step.ts";

const open = { kind: "open", namespace: "shop-home" };
const closed = { ...open, kind: "closed", why: "closed" };
const unmapped = { kind: "none", why: "not opted in" };
const deleted = { metadata: { deletionTimestamp: "now", deletionGracePeriodSeconds: 30 } };
const host = { hostIP: self.nodeIp, hostIPs: [{ ip: self.nodeIp }] };

const fresh = aLocalPod();
const sent = stored(fresh, { metadata: { labels: { "liqo.io/shadowPod": "true" } } });
const localIn = (phase) => stored(sent, { status: { ...statusIn(phase), ...host } });
const copyIn = (phase) => aCopyOf(sent, { status: statusIn(phase) });
const [running, copy] = [localIn("Running"), copyIn("Running")];
const terminating = stored(running, deleted);
const aborted = stored(localIn("Failed"), { status: { reason: "OffloadingAborted" } });
const foreign = stored(copy, { metadata: { labels: { "offloading.liqo.io/origin": "other" } } });
const siblings = stored(copy, { metadata: { labels: { "offloading.liqo.io/nodename": "spare" } } });
const never = { spec: { restartPolicy: "Never" } };
const stranded = stored(running, {
  metadata: { labels: { "liqo.io/remote-unavailable": "true" } },
});
const daemon = { kind: "DaemonSet", name: "logs", uid: "d", controller: true };

const rest = { kind: "rest" };
const deleteCopy = { kind: "delete-copy" };
const deleteLocal = { kind: "delete-local" };
const create = { kind: "create", namespace: "shop-home" };
const report = (status) => ({ kind: "report", status });
const backOff = (message) => report({ phase: "Pending", reason: "OffloadingBackOff", message });
const abort = { kind: "fail", status: { phase: "Failed", reason: "OffloadingAborted" } };
const lost = { kind: "fail", status: { phase: "Failed", reason: "RemotePodTerminated" } };
const unready = report({ phase: "Running", conditions: [{ type: "Ready", status: "False" }] });

function check(_name, facts, want) {
  const usual = { self, patch: {}, mapping: open, isLeaving: false, isReachable: true };
  expect(nextPodStep({ ...usual, ...facts })).toMatchObject(want);
}

test.each([
  ["a new pod is created", { local: fresh }, create],
  ["a copy that was lost is created again", { local: running }, create],
  ["a copy with nothing to say causes no write", { local: sent, remote: aCopyOf(sent) }, rest],
  ["status is reflected", { local: sent, remote: copy }, report({ phase: "Running", ...host })],
  ["a pod in step rests", { local: running, remote: copy }, rest],
  [
    "metadata is passed on",
    { local: stored(running, { metadata: { labels: { a: "b" } } }), remote: copy },
    { kind: "update", patch: { metadata: { labels: { a: "b" } } } },
  ],
  [
    "a label that was taken off is put back",
    { local: fresh, remote: copy },
    { kind: "label", labels: { "liqo.io/shadowPod": "true" } },
  ],
  [
    "a result is reflected",
    { local: running, remote: copyIn("Succeeded") },
    report({ phase: "Succeeded" }),
  ],
  ["a finished pod with no copy rests", { local: localIn("Succeeded") }, rest],
  ["so does one whose copy agrees", { local: localIn("Failed"), remote: copyIn("Failed") }, rest],
  ["a copy does not outlive a failed pod", { local: localIn("Failed"), remote: copy }, deleteCopy],
  ["an aborted pod's copy is deleted", { local: aborted, remote: copyIn("Failed") }, deleteCopy],
  ["an aborted pod is never offloaded again", { local: aborted }, rest],
  [
    "a pod that needs storage is refused",
    { local: stored(fresh, { spec: { volumes: [{ name: "db", ephemeral: {} }] } }) },
    report({ phase: "Pending", reason: "OffloadingRefused" }),
  ],
])("%s", check);

test.each([
  ["is left, and the pod waits", { local: fresh, remote: foreign }, { kind: "give-way" }],
  ["is no orphan", { remote: foreign }, rest],
  ["does not hold up a deletion", { local: terminating, remote: foreign }, deleteLocal],
  ["is left when the pod is aborted", { local: aborted, remote: foreign }, rest],
  ["of another virtual node is no orphan", { remote: siblings }, rest],
  [
    "of another virtual node is waited for",
    { local: fresh, remote: siblings },
    { kind: "give-way", message: "the remote pod shop-home/web is another virtual node's" },
  ],
])("a remote pod that is not ours %s", check);

test.each([
  ["an orphan goes", { remote: copy }, deleteCopy],
  ["an orphan that is going is left to it", { remote: stored(copy, deleted) }, rest],
  [
    "a new pod of the same name does not inherit the copy",
    { local: stored(fresh, { metadata: { uid: "local-2" } }), remote: copy },
    deleteCopy,
  ],
  [
    "the copy gets the pod's grace",
    { local: terminating, remote: copy },
    { ...deleteCopy, graceSeconds: 30 },
  ],
  [
    "a grace that is cut short is passed on",
    {
      local: stored(terminating, { metadata: { deletionGracePeriodSeconds: 1 } }),
      remote: stored(copy, deleted),
    },
    { ...deleteCopy, graceSeconds: 1 },
  ],
  [
    "an aborted pod's copy keeps its grace",
    {
      local: stored(stored(aborted, deleted), { metadata: { deletionGracePeriodSeconds: 0 } }),
      remote: stored(copy, deleted),
    },
    rest,
  ],
  [
    "status is reflected meanwhile",
    { local: terminating, remote: stored(copyIn("Failed"), deleted) },
    report({ phase: "Failed" }),
  ],
  ["the pod goes after its copy", { local: terminating }, deleteLocal],
  [
    "a Job's pod gets a final phase first",
    { local: stored(terminating, { metadata: { finalizers: ["job"] } }) },
    lost,
  ],
  [
    "only a finalizer is left to wait for",
    { local: stored(terminating, { metadata: { deletionGracePeriodSeconds: 0 } }) },
    rest,
  ],
])("on deletion %s", check);

test.each([
  [
    "after it had finished gives its final phase",
    { local: running, ended: copyIn("Succeeded") },
    report({ phase: "Succeeded", reason: "RemotePodTerminated" }),
  ],
  [
    "gives no result to a later pod of its name",
    { local: stored(fresh, { metadata: { uid: "local-2" } }), ended: copyIn("Succeeded") },
    create,
  ],
  [
    "does not end a pod that may restart",
    { local: running, remote: stored(copyIn("Succeeded"), deleted) },
    unready,
  ],
  [
    "makes its pod unready for the length of its grace",
    { local: running, remote: stored(copy, deleted) },
    unready,
  ],
  [
    "does not pass on the end of a container that will run again",
    {
      local: running,
      remote: stored(copyIn("Succeeded"), { ...deleted, status: { phase: "Running" } }),
    },
    report({ containerStatuses: [{ state: { running: {} } }] }),
  ],
  [
    "ends a pod that may not",
    { local: stored(running, never), remote: stored(stored(copyIn("Failed"), deleted), never) },
    report({ phase: "Failed" }),
  ],
  ["unseen is not run twice", { local: stored(running, never) }, lost],
  ["before it started is made again", { local: stored(sent, never) }, create],
])("a copy that is deleted over there %s", check);

test.each([
  ["a terminating pod is deleted at once", { local: terminating }, deleteLocal],
  ["a finished pod is left", { local: localIn("Succeeded") }, rest],
  ["but not its copy", { local: localIn("Succeeded"), remote: copyIn("Succeeded") }, deleteCopy],
  ["a pod that never started stays Pending", { local: fresh }, backOff("not opted in")],
  ["and loses its copy", { local: sent, remote: aCopyOf(sent) }, deleteCopy],
  ["any other fails", { local: running, remote: copy }, abort],
  ["also if only its copy knows that it started", { local: sent, remote: copy }, abort],
  [
    "a result is still passed on",
    { local: running, remote: copyIn("Succeeded") },
    report({ phase: "Succeeded" }),
  ],
])("in an unmapped namespace %s", (name, facts, want) =>
  check(name, { ...facts, mapping: unmapped }, want),
);

test.each([
  ["a new pod waits", { local: fresh }, backOff("closed")],
  ["a running pod stays", { local: running, remote: copy }, rest],
  ["a finished copy goes", { local: localIn("Failed"), remote: copyIn("Failed") }, deleteCopy],
  [
    "a pod fails when its namespace is mapped elsewhere",
    { local: running, remote: copy, mapping: { ...open, namespace: "elsewhere" } },
    abort,
  ],
])("when no more pods may go, %s", (name, facts, want) =>
  check(name, { mapping: closed, ...facts }, want),
);

test.each([
  ["fails if it runs", { local: running, remote: copy }, abort],
  ["fails if its copy has not started", { local: sent, remote: aCopyOf(sent) }, abort],
  ["fails if the remote turned it away", { local: sent }, abort],
  ["fails in a namespace that was unmapped since", { local: sent, mapping: unmapped }, abort],
  ["waits if it was never sent", { local: fresh }, backOff("the virtual node is being removed")],
])("as the node leaves, a DaemonSet's pod, which no drain evicts, %s", (name, facts, want) => {
  const local = stored(facts.local, { metadata: { ownerReferences: [daemon] } });
  check(name, { mapping: closed, isLeaving: true, ...facts, local }, want);
});

test.each([
  [
    "a pod is labelled",
    { local: running, remote: copy },
    { kind: "label", labels: { "liqo.io/remote-unavailable": "true" } },
  ],
  ["and is not ready", { local: stranded, remote: copy }, unready],
  ["an evicted pod stays, as it may still run", { local: stored(stranded, deleted) }, unready],
  ["a pod that never left may go", { local: stored(fresh, deleted) }, deleteLocal],
  ["a new pod waits", { local: fresh }, backOff("the remote cluster cannot be reached")],
  ["no copy is deleted", { remote: copy }, rest],
  [
    "the label comes off when it is back",
    { local: stranded, remote: copy, isReachable: true },
    { kind: "label", labels: { "liqo.io/remote-unavailable": null } },
  ],
])("with the remote out of reach %s", (name, facts, want) =>
  check(name, { isReachable: false, ...facts }, want),
);
