import { notNow, pass } from "../../../ledger/verdict.ts";
import { MultiMap } from "../../../multimap.ts";
import type { PodKnowledge } from "../knowledge.ts";
import { censusFor } from "../neighbours.ts";
import { defineFilter } from "../pod.ts";
import { classNameOf } from "../volumes/claims.ts";
import { volumePlanner, volumeReasons } from "../volumes/plan.ts";

export const volumes = defineFilter({
  name: "volumes",
  summary: "Needs each bound volume within reach, and a volume for each claim that still waits.",
  reasons: volumeReasons,
  prepare(_, pod, scene) {
    if (!pod.footprint.volumeClaims) return undefined;
    const planOn = volumePlanner(pod, scene);
    return (node) => {
      const plan = planOn(node);
      return Array.isArray(plan) ? pass : plan;
    };
  },
});

/** Volumes by their CSI driver. One that is yet to be made goes by its claim. */
function attachmentsOf(claimKeys: readonly string[], knowledge: PodKnowledge): MultiMap<string> {
  const attachments = new MultiMap<string>();
  for (const key of claimKeys) {
    const claim = knowledge.volumeClaims.get(key);
    if (!claim) continue;
    const volume = knowledge.volumes.get(claim.spec.volumeName ?? "");
    const driver = volume
      ? volume.spec.csi?.driver
      : knowledge.storageClasses.get(classNameOf(claim))?.provisioner;
    if (driver) attachments.add(driver, volume?.spec.csi?.volumeHandle ?? key);
  }
  return attachments;
}

export const volumeLimits = defineFilter({
  name: "volumelimits",
  summary: "Keeps to the number of volumes that a CSI driver can attach to the node.",
  reasons: { "too-many-volumes": "can attach {limit} volumes of {driver}, and would need {count}" },
  prepare(_, pod, scene) {
    const { volumeClaims } = pod.footprint;
    if (!volumeClaims) return undefined;
    const { knowledge } = scene;
    const wanted = attachmentsOf(volumeClaims, knowledge);
    const census = censusFor(pod, scene);
    return ({ name }) => {
      for (const { name: driver, allocatable } of knowledge.csiNodes.get(name)?.spec.drivers ??
        []) {
        const limit = allocatable?.count;
        if (limit === undefined || wanted.get(driver).size === 0) continue;
        const inUse = [...census.on(name)].flatMap(({ footprint }) => footprint.volumeClaims ?? []);
        if (inUse.length + volumeClaims.length <= limit) continue;
        const attached = attachmentsOf(inUse, knowledge).get(driver);
        const count = new Set([...attached, ...wanted.get(driver)]).size;
        if (count > attached.size && count > limit) {
          return notNow("too-many-volumes", { driver, limit, count });
        }
      }
      return pass;
    };
  },
});
