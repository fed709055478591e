import { expect, test } from "vitest";
import { GiB, MiB } from "../../quantity.ts";
import { requestsOf } from "./requests.ts";

const asking = (requests, name = "main") => ({ name, resources: { requests } });
const cpu = (amount) => asking({ cpu: amount });
const sidecar = (amount) => ({ ...cpu(amount), restartPolicy: "Always" });

test.each([
  { name: "containers add up", spec: { containers: [cpu("250m"), cpu("1.5")] }, want: 1750 },
  {
    name: "the largest init container counts",
    spec: { initContainers: [cpu(3), cpu(2)] },
    want: 3000,
  },
  { name: "a sidecar runs beside the rest", spec: { initContainers: [sidecar(2)] }, want: 3000 },
  {
    name: "an init container runs beside earlier sidecars",
    spec: { initContainers: [sidecar(1), cpu(3)] },
    want: 4000,
  },
  { name: "but not beside later ones", spec: { initContainers: [cpu(3), sidecar(1)] }, want: 3000 },
  {
    name: "overhead comes on top",
    spec: { initContainers: [cpu(3)], overhead: { cpu: "10m" } },
    want: 3010,
  },
  {
    name: "the pod's own requests take the place of its containers'",
    spec: { resources: { requests: { cpu: 2 } }, overhead: { cpu: 1 } },
    want: 3000,
  },
])("$name", ({ spec, want }) => {
  expect(requestsOf({ spec: { containers: [cpu(1)], ...spec } })).toEqual({
    millicpu: want,
    pods: 1,
  });
});

test("each resource has its own largest", () => {
  const containers = [asking({ memory: "1Gi", "example.com/gpu": "1", "hugepages-2Mi": "4Mi" })];
  const initContainers = [asking({ memory: "1Mi", "example.com/gpu": "2" })];
  expect(requestsOf({ spec: { containers, initContainers } })).toEqual({
    memory: GiB,
    "example.com/gpu": 2,
    "2Mi-page-memory": 4 * MiB,
    pods: 1,
  });
});

test("a request too large to count is still larger than any node", () => {
  const { memory } = requestsOf({ spec: { containers: [asking({ memory: "8E" })] } });
  expect(memory).toBe(Number.MAX_SAFE_INTEGER);
});

test.each([
  { name: "shrinking keeps its old size", wanted: 1, reason: undefined, want: 2000 },
  { name: "growing has its new size", wanted: 3, reason: "Deferred", want: 3000 },
  { name: "that the node has refused keeps its size", wanted: 3, reason: "Infeasible", want: 2000 },
])("a container $name", ({ wanted, reason, want }) => {
  const status = {
    containerStatuses: [cpu(2)],
    conditions: [{ type: "PodResizePending", reason }],
  };
  expect(requestsOf({ spec: { containers: [cpu(wanted)] }, status }).millicpu).toBe(want);
});
