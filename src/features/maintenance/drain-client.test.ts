import { expect, test } from "vitest";
import { DrainClient } from "./drain-client.ts";

/** A server whose store has Berth's CRD for NodeMaintenances, or the operator's. */
function clientWith(crd: "Berth's" | "the operator's") {
  const stored = new Map();
  async function json({ method = "GET", path, body }) {
    if (method === "GET")
      return { metadata: { resourceVersion: "1" }, items: [...stored.values()] };
    if (method === "DELETE") return stored.delete(path.split("/").at(-1));
    for (const item of JSON.parse(JSON.stringify(body.items))) {
      if (crd === "the operator's") delete item.spec.berth;
      stored.set(item.metadata.name, item);
    }
  }
  return new DrainClient({ json });
}

const hostsOf = async (client) => [...(await client.requests()).keys()];

test.each([
  { crd: "Berth's", berth: { allowCold: true } },
  { crd: "the operator's", berth: { allowCold: undefined } },
])("with $crd CRD, a request with $berth stands", async ({ crd, berth }) => {
  const client = clientWith(crd);
  await client.request(["a"], "default", { berth });
  expect(await hostsOf(client)).toEqual(["a"]);
});

test("terms that the CRD drops are named, and only the new requests are withdrawn", async () => {
  const client = clientWith("the operator's");
  await client.request(["a"], "default", {});
  const berth = { reason: "BIOS", skipFitCheck: undefined, allowCold: true };
  await expect(client.request(["a", "b"], "default", { berth })).rejects.toThrow(
    "CRD drops spec.berth.reason and spec.berth.allowCold,",
  );
  expect(await hostsOf(client)).toEqual(["a"]);
});
