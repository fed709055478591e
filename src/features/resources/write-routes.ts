import { z } from "zod";
import { ApiError, notFound, retryingConflicts } from "../../adapters/store/api-error.ts";
import type { Part, Ref } from "../../adapters/store/store.ts";
import { isObject, type JsonObject, mergePatch } from "../../core/json.ts";
import { describeProblem, InvalidInput, parse, quote } from "../../core/problems.ts";
import type { Admitted } from "../../core/resources/admission.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { collectionPath, type Kind, type Resource } from "../../core/resources/kind.ts";
import { leaseKind } from "../../core/resources/lease.ts";
import { redacted, secretKind } from "../../core/resources/secret.ts";
import { queryFlag } from "../../runtime/http/query.ts";
import type { HttpCall, Reply, Route } from "../../runtime/http/route.ts";
import { assertMayTouch, assertRoomForHosts, type Gate, invalid } from "./gate.ts";
import { refIn } from "./read-routes.ts";

const writeQuery = z.object({ dryRun: queryFlag.describe("Check the write, and store nothing.") });

const deleteOptions = z
  .object({
    preconditions: z.object({ resourceVersion: z.string().optional() }).optional(),
    dryRun: z.array(z.string()).optional(),
  })
  .prefault({});

const isDryRun = ({ query }: HttpCall) => parse(writeQuery, query).dryRun;

export function writeRoutes(gate: Gate, kind: Kind): Route[] {
  const collection = collectionPath(kind, ":namespace");
  const shared: Pick<Route, "allows" | "describes"> = {
    allows: kind === hypervisorKind || kind === leaseKind ? ["agent"] : [],
    describes: { query: writeQuery, body: kind.schema },
  };
  const updates = (["main", "status"] as const).flatMap((part): Route[] => {
    const path = `${collection}/:name${part === "status" ? "/status" : ""}`;
    const what = `${part === "status" ? "the status of " : ""}a ${kind.kind}`;
    return [
      {
        ...shared,
        method: "PUT",
        path,
        summary: `Replace ${what}`,
        handle: (call) => update(gate, kind, part, call, (current) => replacement(current, call)),
      },
      {
        ...shared,
        method: "PATCH",
        path,
        summary: `Merge-patch ${what}`,
        handle: (call) => update(gate, kind, part, call, patcher(call)),
      },
    ];
  });
  return [
    ...updates,
    {
      ...shared,
      method: "POST",
      path: collection,
      summary: `Create a ${kind.kind}, without its status`,
      handle: (call) => create(gate, kind, call),
    },
    {
      method: "DELETE",
      path: `${collection}/:name`,
      summary: `Delete a ${kind.kind}`,
      allows: [],
      handle: (call) => remove(gate, refIn(kind, call), call),
    },
  ];
}

function objectIn({ body }: HttpCall): JsonObject {
  if (isObject(body)) return body;
  throw InvalidInput.at([], "the body must be a JSON object");
}

/** A read shows no Secret's data, so writing back what was read keeps it. */
function replacement(current: Resource, call: HttpCall): JsonObject {
  const body = objectIn(call);
  const keepsData = current.kind === secretKind.kind && !body.data && !body.stringData;
  return keepsData ? { ...body, data: current.data } : body;
}

function patcher(call: HttpCall): (current: Resource) => JsonObject {
  if (!/^application\/(merge-patch\+)?json\s*(;|$)/i.test(call.contentType ?? "")) {
    const message = `a patch must be application/merge-patch+json, not ${quote(call.contentType)}`;
    throw new ApiError("UnsupportedMediaType", message);
  }
  return (current) => mergePatch(current, objectIn(call));
}

/** Admits a document as the object that the path names. */
function admitAt({ admit }: Gate, kind: Kind, call: HttpCall, document: JsonObject): Admitted {
  const { name, namespace } = call.params;
  const metadata = isObject(document.metadata) ? { namespace, ...document.metadata } : undefined;
  const admitted = admit({ apiVersion: kind.apiVersion, kind: kind.kind, ...document, metadata });
  if (!admitted.ok) throw invalid(kind.kind, admitted.problems);
  const stated = admitted.object.metadata;
  for (const [field, inBody, inPath] of [
    ["kind", admitted.kind.kind, kind.kind],
    ["name", stated.name, name ?? stated.name],
    ["namespace", stated.namespace, namespace],
  ]) {
    if (inBody === inPath) continue;
    const message = `the ${field} is ${quote(inBody)} in the body, and ${quote(inPath)} in the path`;
    throw new ApiError("BadRequest", message);
  }
  return admitted;
}

async function assertFits({ vet }: Gate, admitted: Admitted, current?: Resource): Promise<void> {
  const problems = await vet(admitted, async () => current);
  if (problems.length > 0) throw invalid(admitted.kind.kind, problems);
}

function answer(object: Resource, { warnings }: Admitted, status = 200): Reply {
  // A header takes printable ASCII alone.
  const texts = warnings.slice(0, 10).map((it) => describeProblem(it).replace(/[^ -~]/g, "?"));
  const warning = texts.map((text) => `299 - ${JSON.stringify(text.slice(0, 250))}`).join(", ");
  return { json: redacted(object), status, headers: warning ? { warning } : {} };
}

async function create(gate: Gate, kind: Kind, call: HttpCall): Promise<Reply> {
  const admitted = admitAt(gate, kind, call, { ...objectIn(call), status: undefined });
  const { object } = admitted;
  assertMayTouch(call.caller, kind, object.metadata.name);
  await assertFits(gate, admitted);
  assertRoomForHosts(gate, kind === hypervisorKind ? 1 : 0);
  return answer(isDryRun(call) ? object : await gate.store.create(kind, object), admitted, 201);
}

function update(
  gate: Gate,
  kind: Kind,
  part: Part,
  call: HttpCall,
  change: (current: Resource) => JsonObject,
): Promise<Reply> {
  const ref = refIn(kind, call);
  assertMayTouch(call.caller, kind, ref.name);
  const { metadata } = objectIn(call);
  const attempt = async () => {
    const current = await gate.store.get(ref);
    if (!current) throw notFound(ref);
    const wanted = change(current);
    const admitted = admitAt(
      gate,
      kind,
      call,
      part === "status"
        ? { ...current, metadata: wanted.metadata, status: wanted.status }
        : { ...wanted, status: current.status },
    );
    const { object } = admitted;
    await assertFits(gate, admitted, current);
    if (isDryRun(call)) return answer(object, admitted);
    return answer(await gate.store.replace(kind, object, part), admitted);
  };
  // A caller that names a version wants to hear of a conflict.
  return isObject(metadata) && metadata.resourceVersion ? attempt() : retryingConflicts(attempt);
}

async function remove({ store }: Gate, ref: Ref, call: HttpCall): Promise<Reply> {
  const { preconditions, dryRun } = parse(deleteOptions, call.body);
  if (!dryRun?.length && !isDryRun(call)) await store.delete(ref, preconditions?.resourceVersion);
  else if (!(await store.get(ref))) throw notFound(ref);
  return { json: { apiVersion: "v1", kind: "Status", status: "Success" } };
}
