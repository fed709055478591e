import { expect, test } from "vitest";
import { aCloud } from "../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../test/support/nova.ts";
import { aHypervisor } from "../../../test/support/resources.ts";
import { enterSetback } from "./entries.ts";

test.each([
  { check: "live_migrate", left: 0 },
  { check: "evacuate", left: 1 },
])("a failed attempt leaves $left of the claims made to $check", ({ check, left }) => {
  const { ledger, nova } = aCloud([aHypervisor("b")]);
  nova(aNovaRequest(["b"], { id: "vm", hints: { _nova_check_type: [check] } }));
  const move = { ...ledger.claims.get("vm"), kind: "move", after: [], startedAt: 0 };
  enterSetback(ledger, move, { kind: "setback", cause: "its host has failed" }, 0);
  expect(ledger.claims.size).toBe(left);
});
