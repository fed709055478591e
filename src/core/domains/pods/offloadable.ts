import type { Pod } from "../../resources/pod.ts";

/** With the value `disabled`, a pod says that it can do without its token. The name is Liqo's. */
export const apiSupportAnnotation = "liqo.io/api-server-support";

type Obstacle = Readonly<{
  code: "needs-storage" | "needs-api" | "needs-device-claim";
  /** Reads on from "the pod". */
  message: string;
}>;

type Volume = Readonly<{
  name: string;
  persistentVolumeClaim?: unknown;
  ephemeral?: unknown;
  projected?: { sources?: readonly { serviceAccountToken?: unknown }[] | undefined } | undefined;
}>;

type Candidate = Readonly<{
  metadata: Pick<Pod["metadata"], "annotations">;
  spec: Pick<Pod["spec"], "resourceClaims" | "serviceAccountName"> & {
    volumes?: readonly Volume[] | undefined;
  };
}>;

/** Why a pod cannot run on a virtual node, if it needs something that stays in this cluster. */
export function obstacleToOffloading({ metadata, spec }: Candidate): Obstacle | undefined {
  const { volumes = [], resourceClaims: [claim] = [] } = spec;
  const stored = volumes.find((it) => it.persistentVolumeClaim || it.ephemeral);
  if (stored) {
    const message = `has a claim for its volume "${stored.name}", and storage is not offloaded`;
    return { code: "needs-storage", message };
  }
  if (claim) {
    const message = `has the resource claim "${claim.name}", and claims are not offloaded`;
    return { code: "needs-device-claim", message };
  }
  const token = wantedToken(volumes, spec.serviceAccountName || "default");
  if (!token || metadata.annotations?.[apiSupportAnnotation] === "disabled") return undefined;
  const advice = `if it needs none, annotate it ${apiSupportAnnotation}=disabled`;
  return {
    code: "needs-api",
    message: `mounts ${token}, and API access is not offloaded; ${advice}`,
  };
}

/** Kubernetes mounts a token unasked. That of the default account has no rights, and is no sign. */
function wantedToken(volumes: readonly Volume[], account: string): string | undefined {
  const tokens = volumes.filter((it) => it.projected?.sources?.some((s) => s.serviceAccountToken));
  const asked = tokens.find(({ name }) => !name.startsWith("kube-api-access-"));
  if (asked) return `a token in its volume "${asked.name}"`;
  if (tokens.length > 0 && account !== "default") return `the token of the account "${account}"`;
  return undefined;
}
