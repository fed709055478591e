import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { createLog } from "../../../runtime/log.ts";
import { Upkeep } from "./upkeep.ts";

function upkeepWithPasses() {
  const passes = [];
  const pass = () => new Promise((resolve, reject) => passes.push({ resolve, reject }));
  return { passes, upkeep: new Upkeep("test", pass, async () => {}, createLog("silent")) };
}

test("many that wait share a pass, and one that asks after a change gets the next", async () => {
  const { upkeep, passes } = upkeepWithPasses();
  const early = [upkeep.outcome("shop/a"), upkeep.outcome("shop/a")];
  upkeep.touchWithin("shop");
  const late = upkeep.outcome("shop/a");
  await turn();
  expect(passes).toHaveLength(1);
  passes[0].resolve("old");
  await turn();
  passes[1].resolve("new");
  upkeep.touchWithin("sho");
  const all = await Promise.all([...early, late, upkeep.outcome("shop/a")]);
  expect(all).toEqual(["old", "old", "new", "new"]);
});

test("a failure is not remembered", async () => {
  const { upkeep, passes } = upkeepWithPasses();
  const first = upkeep.outcome("shop/a");
  await turn();
  passes[0].reject(new Error("refused"));
  await expect(first).rejects.toThrow("refused");
  await upkeep.settled();
  const second = upkeep.outcome("shop/a");
  await turn();
  passes[1].resolve("made");
  expect(await second).toBe("made");
});
