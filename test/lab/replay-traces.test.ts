import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { baselines } from "../../bench/quality/baselines.ts";
import { audit } from "../../bench/quality/checker.ts";
import { pipelineOf } from "../../bench/quality/peers.ts";
import { play } from "../../bench/quality/play.ts";
import { filesOf, fillScenarios, tightScenarios } from "../../bench/quality/traces.ts";
import { berth, cleanUp, fileWith } from "../support/berth.ts";

afterAll(cleanUp);

test("first fit fills Huawei's hosts exactly as a separate simulator does", () => {
  const [scenario] = fillScenarios();
  const [placed] = baselines.get("first-fit").fillPlaced;
  expect(play(scenario, pipelineOf("first-fit"))).toMatchObject({ placed, refused: 1 });
});

test("pack's placements and measures on Azure's churn pass the checker", async () => {
  const shards = tightScenarios();
  expect(shards.map(({ vms }) => vms.length)).toEqual([52_320, 50_263, 51_631, 50_586]);
  const [{ hosts, vms }] = shards;
  const scenario = { hosts: hosts.slice(0, 50), vms: vms.slice(0, 8000), untilRefused: false };
  const files = Object.entries(filesOf(scenario));
  const placements = fileWith("placements.csv", "");
  const { stdout } = await berth([
    ...["replay", "--placements", placements, "-o", "json"],
    ...files.flatMap(([flag, text]) => [`--${flag}`, fileWith(`${flag}.csv`, text)]),
  ]);
  const answers = readFileSync(placements, "utf8")
    .trimEnd()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","))
    .map(([id, host, cells]) => ({
      id,
      host: host || undefined,
      cells: cells.split("|").map(Number),
    }));
  const { placed, refused, meanHostsUsed, memoryAllocatedPct } = audit(scenario, answers);
  expect(refused).toBeGreaterThan(0);
  expect(JSON.parse(stdout).runs).toMatchObject([
    {
      placed,
      refused,
      meanHostsUsed: expect.closeTo(meanHostsUsed),
      memoryAllocatedPct: expect.closeTo(memoryAllocatedPct),
    },
  ]);
});

test.each([
  ["an overfull cell", { host: "h", cells: [0] }, {}, "does not fit"],
  ["a broken group", { host: "h", cells: [1] }, { apart: "g" }, "does not fit"],
  ["one cell for two", { host: "h", cells: [1, 1] }, { cells: 2 }, "does not fit"],
  ["a refusal that was not forced", { cells: [] }, {}, "though it fits on h"],
])("the checker finds %s", (_, answer, asked, message) => {
  const cell = { cpu: 2, gib: 2 };
  const vms = [
    { id: "a", ...cell, cells: 1, apart: "g" },
    { id: "b", ...cell, cells: 1, ...asked },
  ];
  const answers = [
    { id: "a", host: "h", cells: [0] },
    { id: "b", ...answer },
  ];
  expect(() => audit({ hosts: [{ name: "h", cells: [cell, cell] }], vms }, answers)).toThrow(
    message,
  );
});
