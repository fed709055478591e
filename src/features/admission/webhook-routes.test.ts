import { expect, test } from "vitest";
import { someVkOptions } from "../../../test/support/virtual-nodes.ts";
import { admission } from "./admit.ts";
import { webhookRoutes } from "./webhook-routes.ts";

test("a valid object of a kind that has no status is allowed without a warning", async () => {
  const admit = admission([], () => []);
  const [route] = webhookRoutes(admit, async () => []);
  const object = someVkOptions("big", { replicas: 2 });
  const request = { uid: "1", kind: { kind: object.kind }, object };
  const { json } = await route.handle({ body: { request } });
  expect(json.response).toEqual({ uid: "1", allowed: true, warnings: [] });
});
