import type { z } from "zod";
import { type Kind, resourceSchema } from "./kind.ts";

const schema = resourceSchema({});
export type Namespace = z.output<typeof schema>;

/** Kubernetes' own. Pod affinity selects namespaces by their labels. */
export const namespaceKind: Kind<Namespace> = {
  apiVersion: "v1",
  kind: "Namespace",
  plural: "namespaces",
  schema,
  columns: [],
};
