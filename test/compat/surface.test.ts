import { afterAll, expect, test } from "vitest";
import { cleanUp } from "../support/berth.ts";
import { recorded, surfaceToday, without } from "./surface.ts";

afterAll(cleanUp);

test.each(Object.entries(await surfaceToday()))("the %s are as recorded", (topic, today) => {
  const promised = recorded(topic);
  expect(without(promised, today), "users rely on these: bring them back").toEqual([]);
  expect(without(today, promised), "if these are for good, run npm run surface").toEqual([]);
});
