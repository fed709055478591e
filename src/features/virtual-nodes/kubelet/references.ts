import { isObject } from "../../../core/json.ts";
import type { Identity } from "./settings.ts";
import type { WholePod } from "./whole-pod.ts";

export type ConfigKind = "ConfigMap" | "Secret";
export type Reference = Readonly<{ kind: ConfigKind; name: string; isOptional: boolean }>;

/** Every field of a container or a volume that names one, storage drivers' logins included. */
const referringFields = new Map<string, ConfigKind>([
  ["configMap", "ConfigMap"],
  ["configMapRef", "ConfigMap"],
  ["configMapKeyRef", "ConfigMap"],
  ["secret", "Secret"],
  ["secretRef", "Secret"],
  ["secretKeyRef", "Secret"],
  ["nodePublishSecretRef", "Secret"],
  ["azureFile", "Secret"],
  ["imagePullSecrets", "Secret"],
]);

/** A part of a pod's spec, with each ConfigMap and Secret under the name that `rename` gives. */
export function renaming(value: unknown, rename: (it: Reference) => string, field = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => renaming(item, rename, field));
  if (!isObject(value)) return value;
  const kind = referringFields.get(field);
  const nameField = "secretName" in value ? "secretName" : "name";
  const name = value[nameField];
  if (kind && name && typeof name === "string") {
    const isOptional = value.optional === true || field === "imagePullSecrets";
    return { ...value, [nameField]: rename({ kind, name, isOptional }) };
  }
  const fields = Object.entries(value).map(([key, it]) => [key, renaming(it, rename, key)]);
  return Object.fromEntries(fields);
}

/** The ConfigMaps and Secrets that a pod uses, each once. */
export function referencesOf({ spec }: WholePod): Reference[] {
  const { containers, initContainers, volumes, imagePullSecrets } = spec;
  const found = new Map<string, Reference>();
  renaming({ containers, initContainers, volumes, imagePullSecrets }, (reference) => {
    const key = `${reference.kind}/${reference.name}`;
    if (found.get(key)?.isOptional ?? true) found.set(key, reference);
    return reference.name;
  });
  return [...found.values()];
}

/** Every namespace has its own cluster's, so the copy needs another name. */
export const rootCaName = "kube-root-ca.crt";

export type Named = Pick<Reference, "kind" | "name">;

export function remoteNameOf({ kind, name }: Named, { homeClusterId }: Identity): string {
  if (kind !== "ConfigMap" || name !== rootCaName) return name;
  return `${name}.${homeClusterId.slice(0, 5).replace(/-+$/, "")}`;
}

export function localNameOf({ kind, name }: Named, self: Identity): string {
  return name === remoteNameOf({ kind, name: rootCaName }, self) ? rootCaName : name;
}
