import { refOf, type Store } from "../../adapters/store/store.ts";
import { mergePatch, sameJson } from "../../core/json.ts";
import { type KindName, type Resource, resource } from "../../core/resources/kind.ts";
import { accountKind, bindingKind, type Deployment, deploymentKind } from "./kubelet-objects.ts";
import { hashOf, isMadeFor, type Manifests } from "./manifests.ts";
import type { Situation } from "./situation.ts";
import type { Hitch } from "./status.ts";

const restartAnnotation = "kubectl.kubernetes.io/restartedAt";
const writtenAnnotation = "berth/written";

/** Somebody else's object that has one of the names. It is never adopted, changed or deleted. */
export function clashOf(situation: Situation): Hitch | undefined {
  const { virtualNode, account, binding, deployment, isNodeNameTaken } = situation;
  const foreign = [deployment, binding, account].find((it) => it && !isMadeFor(virtualNode, it));
  const what = isNodeNameTaken
    ? `Node ${virtualNode.metadata.name}`
    : foreign && `${foreign.kind} ${foreign.metadata.name}`;
  const message = `the ${what} was not made for it; delete that, or choose another name`;
  return what ? { reason: "NameTaken", message } : undefined;
}

/** Sets our labels and annotations, and keeps those of others. */
function marked(current: Resource, { metadata }: Resource): Resource {
  const merged = (map: "labels" | "annotations") => ({
    ...current.metadata[map],
    ...metadata[map],
  });
  const marks = { labels: merged("labels"), annotations: merged("annotations") };
  return { ...current, metadata: { ...current.metadata, ...marks } };
}

async function put(store: Store, kind: KindName, current: Resource | undefined, wanted: Resource) {
  if (!current) return store.create(kind, wanted);
  const next = marked({ ...current, ...wanted, metadata: current.metadata }, wanted);
  return sameJson(next, current) ? current : store.replace(kind, next);
}

/** Gives the Deployment, which comes last so that its pods never lack their rights. */
export async function applyManifests(store: Store, situation: Situation, wanted: Manifests) {
  const { account, binding, deployment } = situation;
  await put(store, accountKind, account, wanted.account);
  // A binding's role cannot change.
  const isUseless = binding && !sameJson(binding.roleRef, wanted.binding.roleRef);
  if (isUseless) await store.delete(refOf(bindingKind, binding));
  await put(store, bindingKind, isUseless ? undefined : binding, wanted.binding);
  return put(store, deploymentKind, deployment, nextDeployment(deployment, wanted.deployment));
}

/**
 * The API server fills in defaults, so a spec cannot be compared with its manifest. But any edit
 * raises the generation, so each write notes the one that it will make.
 */
function nextDeployment(current: Deployment | undefined, wanted: Manifests["deployment"]) {
  const { generation = 0, annotations } = current?.metadata ?? {};
  const stampAt = (at: number) => `${at}-${hashOf(wanted).slice(0, 16)}`;
  if (annotations?.[writtenAnnotation] === stampAt(generation)) {
    return { ...wanted, spec: current?.spec };
  }
  // `kubectl rollout restart` is no edit to undo.
  const restart = current?.spec.template.metadata?.annotations?.[restartAnnotation] ?? null;
  return resource.parse(
    mergePatch(wanted, {
      metadata: { annotations: { [writtenAnnotation]: stampAt(generation + 1) } },
      spec: { template: { metadata: { annotations: { [restartAnnotation]: restart } } } },
    }),
  );
}
