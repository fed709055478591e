import { expect, test } from "vitest";
import { GiB, MiB } from "../../quantity.ts";
import { readPlacementCall } from "./placement-call.ts";

const resources = { cpu: 4, memory: "8Gi" };
const read = (body) => readPlacementCall({ resources, ...body }, () => "made-up");

test("a bare size claims through pack, on the whole fleet", () => {
  expect(read({ zone: null })).toMatchObject({
    pipeline: "pack",
    request: {
      mode: "claim",
      limit: 10,
      offer: undefined,
      workload: { id: "made-up", vetted: false, resources: { cpu: 4, memory: 8 * GiB } },
    },
  });
});

test("a dry run is a preview", () => {
  expect(read({ dryRun: true }).request.mode).toBe("preview");
});

test("traits come from the lists and from the extra specs", () => {
  const extraSpecs = { "trait:B": "required", "trait:C": "forbidden" };
  expect(read({ requiredTraits: ["A"], extraSpecs }).request.workload).toMatchObject({
    requiredTraits: ["A", "B"],
    forbiddenTraits: ["C"],
  });
});

const half = { sharedCpus: 2, memoryBytes: 4 * GiB };

test.each([
  [{}, []],
  [{ cells: 2 }, [half, half]],
  [{ pageSize: "2Mi" }, [{ sharedCpus: 4, pageSize: 2 * MiB }]],
  [{ dedicatedCpus: true }, [{ sharedCpus: 0, dedicatedCpus: 4 }]],
])("%j gives the cells %j", (body, want) => {
  expect(read(body).request.workload.cells).toMatchObject(want);
});

test.each([
  [{ resources: { memory: "1Gi" } }, "resources.cpu"],
  [{ resources: { cpu: 1, memory: 8192 } }, "give a unit"],
  [{ resources: { ...resources, "hugepages-2Mi": "1Gi" } }, "set pageSize"],
  [{ resources: { ...resources, pcpu: 1 } }, "set dedicatedCpus"],
  [{ cells: 3 }, "do not divide"],
  [{ pageSize: "huge" }, "pageSize"],
  [{ limit: 0 }, "limit"],
  [{ dryrun: true }, "dryrun"],
])("%j is refused", (body, message) => {
  expect(() => read(body)).toThrow(message);
});
