import { z } from "zod";
import { type JsonObject, mergePatch } from "../../core/json.ts";
import { type Checked, check, problemAt } from "../../core/problems.ts";
import { asQuantities, quantity, stringMap } from "../../core/resources/fields.ts";
import { zoneLabel } from "../../core/resources/hypervisor.ts";
import { reservationKind } from "../../core/resources/reservation.ts";

const owner = { projectID: z.string().min(1), domainID: z.string().optional() };
const disk = quantity.optional();

const computeReservation = z.object({
  apiVersion: z.literal("reservations.cortex/v1alpha1"),
  metadata: z.object({
    name: z.string(),
    labels: stringMap.optional(),
    annotations: stringMap.optional(),
  }),
  spec: z.discriminatedUnion(
    "kind",
    [
      z.object({
        kind: z.literal("instance"),
        ...owner,
        instance: z.object({
          ...{ flavor: z.string(), memory: quantity, vCPUs: quantity, disk },
          extraSpecs: stringMap.default({}),
        }),
      }),
      z.object({
        kind: z.literal("bare"),
        ...owner,
        bareResource: z.object({ cpu: quantity.optional(), memory: quantity.optional(), disk }),
      }),
    ],
    { error: 'must be "instance" or "bare"' },
  ),
  status: z.object({ phase: z.string().optional(), host: z.string().optional() }).optional(),
});

export const isComputeReservation = ({ kind }: JsonObject) => kind === "ComputeReservation";

/**
 * The Reservation that takes the place of one of Cortex's first kind. That kind has no zone, so a
 * label gives it. Its disk is dropped: no slot holds any.
 */
export function fromComputeReservation(document: JsonObject): Checked<JsonObject> {
  const checked = check(computeReservation, document);
  if (!checked.ok) return checked;
  const { metadata, spec, status } = checked.value;
  const zone = metadata.labels?.[zoneLabel];
  if (spec.kind === "bare" && !zone) {
    const message = `a bare ComputeReservation holds room in a zone; name it in the label ${zoneLabel}`;
    return { ok: false, problems: [problemAt(["metadata", "labels"], message)] };
  }
  const instance = spec.kind === "instance" ? spec.instance : undefined;
  const { cpu, memory } =
    spec.kind === "bare" ? spec.bareResource : { ...spec.instance, cpu: spec.instance.vCPUs };
  const converted = {
    apiVersion: reservationKind.apiVersion,
    kind: reservationKind.kind,
    metadata,
    spec: {
      type: "CommittedResourceReservation",
      schedulingDomain: "nova",
      availabilityZone: zone ?? null,
      resources: asQuantities({ ...(cpu && { cpu }), ...(memory && { memory }) }),
      targetHost: (instance && status?.phase === "active" && status.host) || null,
      committedResourceReservation: {
        projectID: spec.projectID,
        domainID: spec.domainID ?? null,
        resourceName: instance?.flavor ?? null,
        // So that the sync with Limes takes over what Cortex made from a commitment.
        creator: /^commitment-[\da-f]{5}(-\d+)?$/.test(metadata.name) ? "commitments-syncer" : null,
      },
      berth: instance ? { extraSpecs: instance.extraSpecs } : { scope: "zone" },
    },
  };
  return { ok: true, value: mergePatch({}, converted) };
}
