import type { Resource } from "../../../core/resources/kind.ts";
import { accountTokenType } from "./config-copy.ts";
import { rootCaName } from "./references.ts";

const caBundles = [rootCaName, "openshift-service-ca.crt"];

/** Istio's root certificate and revocation list have it, whatever they are called. */
const istioLabel = "istio.io/config";

/** OpenShift makes a pull Secret for each ServiceAccount. Before 4.16 it used the second key. */
const accountAnnotations = [
  "openshift.io/internal-registry-auth-token.service-account",
  "kubernetes.io/service-account.name",
];

/** Whether a cluster puts such an object into every namespace unasked, so that nobody will miss it. */
export function isPlatformMade(kind: string, { metadata, type }: Resource): boolean {
  const { name, labels = {}, annotations = {} } = metadata;
  if (kind === "ConfigMap") return caBundles.includes(name) || labels[istioLabel] === "true";
  if (kind !== "Secret") return false;
  if (type === accountTokenType) return true;
  return type === "kubernetes.io/dockercfg" && accountAnnotations.some((key) => annotations[key]);
}
