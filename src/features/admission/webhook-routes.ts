import { z } from "zod";
import { isObject, sameJson } from "../../core/json.ts";
import { describeProblem, InvalidInput, parse } from "../../core/problems.ts";
import type { Admit, Vet } from "../../core/resources/admission.ts";
import type { Route } from "../../runtime/http/route.ts";

const review = z.object({
  request: z.object({
    uid: z.string(),
    kind: z.object({ kind: z.string() }),
    object: z.unknown().optional(),
    oldObject: z.unknown().optional(),
  }),
});
type Request = z.output<typeof review>["request"];

/** The second is Cortex's, so that its registration can be pointed here. */
const paths = ["/validate", "/validate-cortex-cloud-v1alpha1-pipeline"];

export function webhookRoutes(admit: Admit, vet: Vet): Route[] {
  return paths.map((path) => ({
    method: "POST",
    path,
    summary: "Answer an AdmissionReview",
    allows: "anyone",
    async handle({ body }) {
      const { request } = parse(review, body);
      const response = { uid: request.uid, ...(await rule(request, admit, vet)) };
      return { json: { apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", response } };
    },
  }));
}

async function rule({ kind, object, oldObject }: Request, admit: Admit, vet: Vet) {
  // An object from before the webhook must still be able to lose its finalizers, and go.
  const keepsSpec =
    isObject(object) && isObject(oldObject) && sameJson(object.spec, oldObject.spec);
  if (!isObject(object) || keepsSpec) return { allowed: true };
  // A write to the object itself leaves its status alone.
  const { status: _, ...written } = object;
  const admission = admit(written);
  const warnings = admission.warnings.map(describeProblem);
  const current = async () => (isObject(oldObject) ? oldObject : undefined);
  const problems = admission.ok ? await vet(admission, current) : admission.problems;
  if (problems.length === 0) return { allowed: true, warnings };
  const { message } = new InvalidInput(problems);
  const status = { code: 403, message: `${kind.kind.toLowerCase()} is invalid: ${message}` };
  return { allowed: false, warnings, status };
}
