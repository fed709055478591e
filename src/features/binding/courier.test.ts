import { expect, test } from "vitest";
import { aPod } from "../../../test/support/pods.ts";
import { Unreachable } from "../../adapters/kubernetes/client.ts";
import { ApiError } from "../../adapters/store/api-error.ts";
import { podKind } from "../../core/resources/pod.ts";
import { Courier } from "./courier.ts";

/** With its term over, it does not wait between tries. */
const courierOf = (write, found) =>
  new Courier(
    { get: async () => found },
    { kind: podKind, hostOf: ({ spec }) => spec.nodeName, write },
    AbortSignal.abort(),
  );

const pod = (spec = {}) => aPod("p", { metadata: { uid: "1" }, ...spec });
const [silence, conflict] = [new Unreachable("no answer"), new ApiError("Conflict", "assigned")];
const [denial, fault] = [new ApiError("Forbidden", "no"), new ApiError("InternalError", "oh")];

/** A rejection lets the claim go, so it must come only with proof that the pod is unbound. */
test.each([
  { name: "no answer is asked again", answers: [silence], found: pod(), want: true },
  {
    name: "a lost success is found out",
    answers: [silence, conflict],
    found: pod({ nodeName: "n" }),
    want: true,
  },
  {
    name: "another scheduler was first",
    answers: [conflict],
    found: pod({ nodeName: "m" }),
    want: false,
  },
  { name: "the pod is gone", answers: [conflict], found: undefined, want: false },
  { name: "a denial fails", answers: [denial], found: pod(), want: denial },
  { name: "a passing fault does not", answers: [fault, fault], found: pod(), want: true },
  { name: "a lasting one does", answers: [fault, fault, fault], found: pod(), want: fault },
])("$name", async ({ answers, found, want }) => {
  const write = async () => answers.length > 0 && Promise.reject(answers.shift());
  const courier = courierOf(write, found);
  expect(await courier.bind(pod(), "n", () => true).catch((error) => error)).toBe(want);
  expect(answers).toEqual([]);
});

test("it stops asking once the binding is no longer wanted", async () => {
  let posts = 0;
  const courier = courierOf(() => Promise.reject(++posts && silence), pod());
  expect(await courier.bind(pod(), "n", () => posts < 2)).toBe(false);
});
