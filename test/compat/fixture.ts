import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { controllerNames } from "../../src/app/settings/server.ts";
import { footprintIn } from "../../src/core/domains/pods/census.ts";
import { root, startBerth, temporaryFolder } from "../support/berth.ts";
import { aHostWith } from "../support/maintenance.ts";

export const fixturesFolder = join(root, "test/compat/fixtures");
export const fixtureNames = () => readdirSync(fixturesFolder);

const disabling = (names) => names.flatMap((name) => ["--disable", name]);

/** With no controller, so that all stays as it was stored. */
export const stillArgs = disabling(controllerNames);

/** What the build that made a fixture read from it. */
export function readingsOf(name: string, journal: "embedded" | "postgres") {
  return JSON.parse(readFileSync(join(fixturesFolder, name, journal, "readings.json"), "utf8"));
}

/** A copy of a fixture's data folder, with its readings. */
export function openFixture(name: string, journal: "embedded" | "postgres") {
  const folder = join(fixturesFolder, name, journal);
  const data = temporaryFolder();
  cpSync(join(folder, "data"), data, { recursive: true });
  const { madeAt, holds, answers } = readingsOf(name, journal);
  const env = {
    NODE_OPTIONS: `--import=${new URL("clock.js", import.meta.url)}`,
    FIXTURE_TIME: madeAt,
  };
  const start = (args) => startBerth({ data, env, args });
  return { folder, data, holds, answers, start };
}

type Fixture = ReturnType<typeof openFixture>;

/** A later build may answer with more fields, and never with fewer. */
export async function expectWhole({ answers, holds, start }: Fixture, openJournal, args = []) {
  const server = await start([...args, ...stillArgs]);
  for (const [path, answer] of Object.entries(answers)) {
    expect(await server.get(path), path).toMatchObject(answer);
  }
  await server.stop();
  const journal = openJournal();
  const inOrder = (some) => some.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)));
  for (const [domain, held] of Object.entries(holds)) {
    const read = (await journal.holdsOf(domain)).map(withFootprintRead);
    expect(inOrder(read), domain).toMatchObject(inOrder(held));
  }
  await journal.close();
}

const withFootprintRead = (hold) =>
  hold.footprint ? { ...hold, footprint: footprintIn(hold) } : hold;

const keyOf = ({ kind, host, workloadId }) => `${kind}/${host}/${workloadId}`;

/** The Datasources' cloud is long gone. All other controllers run. */
export async function expectPromisesKept({ start }: Fixture, args = []) {
  const server = await start([...args, ...disabling(["datasources"])]);
  const hostsFor = async (zone, cpu, more = {}) =>
    (await server.place({ resources: { cpu, memory: "1Gi" }, zone, dryRun: true, ...more })).hosts;
  expect(await hostsFor("az-c", 4), "the closure").toEqual(["new"]);
  expect(await hostsFor("az-c", 5), "the move").toEqual([]);
  expect(await hostsFor("az-d", 1)).toEqual(["home"]);
  const group = { id: "web", policy: "anti-affinity" };
  expect(await hostsFor("az-d", 1, { group }), "the tenancy").toEqual([]);
  expect(await hostsFor("az-a", 120), "the slot").toEqual([]);
  expect((await server.call("DELETE", "/v1/placements/celled")).status, "the claim").toBe(200);

  expect(await hostsFor("az-e", 6)).toHaveLength(2);
  expect(await hostsFor("az-e", 7), "the host that has yet to report").toEqual([]);
  expect(await hostsFor("az-f", 6)).toEqual(["away"]);
  await server.apply(aHostWith("away", {}, { zone: "az-f" }));
  expect(await hostsFor("az-f", 6), "the former slot").toContain("lodging");
  expect(await hostsFor("az-g", 10, { dryRun: false }), "the room that was made").toEqual([]);
  const heir = { project: "patient", dryRun: false };
  expect(await hostsFor("az-g", 10, heir), "its heir").toEqual(["made-room"]);
  await server.stop();
}
