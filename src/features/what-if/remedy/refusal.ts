import type { Decision } from "../../../core/engine/decision.ts";

/** A reconstruction is not journalled, and so has no id. */
export const isReconstruction = ({ id }: Decision) => id === "";

export const isFromNova = (it: Decision) => it.workload.vetted || isReconstruction(it);

/**
 * The project whose next VM of the same size may take the room that a remedy holds. Nova never
 * asks again for a server that it has left in ERROR, so its owner has to create another.
 */
export function heirOf(refusal: Decision): string | undefined {
  const { intent, project } = refusal.workload;
  return isFromNova(refusal) && intent === "create" ? project : undefined;
}
