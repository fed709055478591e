import { stringify as toYaml } from "yaml";
import { z } from "zod";
import type { JsonObject } from "../../core/json.ts";
import type { Kind } from "../../core/resources/kind.ts";
import { kinds } from "../../core/resources/kinds.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const keepUnknown = { "x-kubernetes-preserve-unknown-fields": true };
const byType = { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"] };

/** A CustomResourceDefinition for each kind that Kubernetes does not have itself. */
export function crds(): JsonObject[] {
  return kinds.filter(isCustom).map(crdOf);
}

export function crdsAsYaml(): string {
  // Kubernetes reads YAML 1.1, in which a bare `on` or `no` is a boolean.
  const options = { version: "1.1", aliasDuplicateObjects: false, lineWidth: 0 } as const;
  const documents = crds().map((crd) => `---\n${toYaml(crd, options)}`);
  return `# Written by \`berth crds\`. Do not edit.\n${documents.join("")}`;
}

function isCustom({ apiVersion }: Kind): boolean {
  return /\..*\//.test(apiVersion) && !/\.(k8s|kubernetes)\.io\//.test(apiVersion);
}

function crdOf(custom: Kind) {
  const { apiVersion, kind, plural, shortNames, namespaced, schema, columns, immutable } = custom;
  const [group, version] = apiVersion.split("/");
  const root = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  // Kubernetes has its own rules for metadata, and lets a CRD add none.
  const properties = { ...root.properties, metadata: { type: "object" } as const };
  const description = root.description ?? `A ${kind}, with the fields that Berth reads.`;
  const structure = structural({ ...root, description, properties });
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: namespaced ? "Namespaced" : "Cluster",
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: [
            ...columns.map(({ name, path }) => ({ name, type: "string", jsonPath: path })),
            { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
          ],
          selectableFields: immutable?.map((field) => ({ jsonPath: `.spec.${field}` })),
          schema: {
            openAPIV3Schema: {
              ...structure,
              "x-kubernetes-validations": immutable?.map((field) => ({
                rule: `self.spec.${field} == oldSelf.spec.${field}`,
                message: `spec.${field} cannot change`,
              })),
              properties: { ...structure.properties, metadata: properties.metadata },
            },
          },
        },
      ],
    },
  };
}

type Structure = JsonObject & Readonly<{ properties?: JsonObject | undefined }>;

/**
 * What Kubernetes can enforce of a schema. It never refuses what `admit` takes, so a field of
 * several types, such as a quantity or a step's params, takes anything and is left to the webhook.
 */
function structural(schema: z.core.JSONSchema._JSONSchema | undefined, field?: string): Structure {
  if (typeof schema !== "object") return keepUnknown;
  const { type, description } = schema;
  if (typeof type !== "string") return { description, ...keepUnknown };
  if (type === "object") return { description, type, ...objectRules(schema) };
  if (type !== "array") return { description, type, ...scalarRules(schema) };
  const items = Array.isArray(schema.items) || schema.prefixItems ? undefined : schema.items;
  const isKeyed = field === "conditions" && typeof items === "object" && hasType(items);
  return { description, type, items: structural(items), ...(isKeyed && byType) };
}

const hasType = ({ required }: JsonSchema) => required?.includes("type");

function objectRules({ properties, additionalProperties, required }: JsonSchema): Structure {
  if (!properties) return { additionalProperties: structural(additionalProperties) };
  const fields = Object.entries(properties).map(([name, it]) => [name, structural(it, name)]);
  return { ...keepUnknown, required, properties: Object.fromEntries(fields) };
}

function scalarRules(schema: JsonSchema): JsonObject {
  // zod bounds every integer by what JavaScript can count, which tells a reader nothing.
  const stated = (bound: number | undefined) =>
    Math.abs(bound ?? 0) === Number.MAX_SAFE_INTEGER ? undefined : bound;
  return {
    enum: schema.const === undefined ? schema.enum : [schema.const],
    format: schema.format === "date-time" ? schema.format : undefined,
    minimum: stated(schema.minimum),
    maximum: stated(schema.maximum),
    minLength: schema.minLength,
    maxLength: schema.maxLength,
  };
}
