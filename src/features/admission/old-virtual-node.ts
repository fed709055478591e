import { z } from "zod";
import { type JsonObject, mergePatch } from "../../core/json.ts";
import { type Checked, check } from "../../core/problems.ts";
import { virtualNodeKind } from "../../core/resources/virtual-node.ts";

const identified = z.object({
  spec: z.object({ clusterIdentity: z.object({ clusterID: z.string() }) }),
});

export const isOldVirtualNode = ({ apiVersion, kind }: JsonObject) =>
  kind === virtualNodeKind.kind && apiVersion === "virtualkubelet.liqo.io/v1alpha1";

/** The same in today's version, where a cluster has an id and no name. */
export function fromOldVirtualNode(document: JsonObject): Checked<JsonObject> {
  const checked = check(identified, document);
  if (!checked.ok) return checked;
  const { clusterID } = checked.value.spec.clusterIdentity;
  const changes = {
    apiVersion: virtualNodeKind.apiVersion,
    // Those of an exported object are its old controller's.
    metadata: { finalizers: null, ownerReferences: null },
    spec: { clusterID, clusterIdentity: null },
    status: null,
  };
  return { ok: true, value: mergePatch(document, changes) };
}
