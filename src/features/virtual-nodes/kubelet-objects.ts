import { z } from "zod";
import { reportedConditions } from "../../core/resources/fields.ts";
import { type Kind, type Resource, resource } from "../../core/resources/kind.ts";

// Kubernetes' own kinds, as far as the controller reads those that run a virtual kubelet.

const told = z.object({ message: z.string().optional() }).optional();
const state = z.object({ waiting: told, terminated: told }).optional();

const pod = resource.extend({
  spec: z.object({
    containers: z.array(z.object({ name: z.string(), args: z.array(z.string()).optional() })),
  }),
  status: z
    .object({
      phase: z.string().optional(),
      conditions: reportedConditions,
      containerStatuses: z.array(z.object({ state, lastState: state })).optional(),
    })
    .optional(),
});
export type KubeletPod = z.output<typeof pod>;

const deployment = resource.extend({
  spec: z.looseObject({
    replicas: z.int().optional(),
    template: z.looseObject({ metadata: resource.shape.metadata.partial().optional() }),
  }),
  status: z
    .object({
      observedGeneration: z.int().optional(),
      replicas: z.int().optional(),
      updatedReplicas: z.int().optional(),
      availableReplicas: z.int().optional(),
      conditions: reportedConditions,
    })
    .optional(),
});
export type Deployment = z.output<typeof deployment>;

const kindOf = <T>(apiVersion: string, kind: string, schema: z.ZodType<T>, namespaced = true) => {
  const plural = `${kind.toLowerCase()}s`;
  return { apiVersion, kind, plural, namespaced, schema, columns: [] } satisfies Kind<T>;
};

export const rbacGroup = "rbac.authorization.k8s.io";

export const kubeletPodKind = kindOf("v1", "Pod", pod);
export const deploymentKind = kindOf("apps/v1", "Deployment", deployment);
export const accountKind = kindOf<Resource>("v1", "ServiceAccount", resource);
export const bindingKind = kindOf<Resource>(
  `${rbacGroup}/v1`,
  "ClusterRoleBinding",
  resource,
  false,
);
export const roleKind = kindOf<Resource>(`${rbacGroup}/v1`, "ClusterRole", resource, false);
