import { z } from "zod";
import { condition } from "../../resources/fields.ts";
import { overcommit } from "../../resources/hypervisor.ts";
import { type Resource, statusOwnerAnnotation } from "../../resources/kind.ts";

// What the two writers of a Hypervisor's status, the agent and the inventory, have to agree on.

/** Whether the agent could read libvirt. While it is False, the host is stale. */
export const libvirtCondition = "LibVirtConnection";

export const hasAgent = ({ metadata }: Pick<Resource, "metadata">) =>
  metadata.annotations?.[statusOwnerAnnotation] === "agent";

/** Only what a writer needs, so that nobody else's field can stop it, or be lost by it. */
export const writersView = z.object({
  spec: z.object({ overcommit: overcommit.optional() }).optional(),
  status: z.looseObject({ conditions: z.array(condition.loose()).optional() }).default({}),
});

/** A zone with any other name cannot go into the zone label. */
export const isLabelValue = (text: string) => /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i.test(text);
