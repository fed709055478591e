import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { journalMigrations } from "../../src/adapters/journal/schema.ts";
import { openSqliteJournal } from "../../src/adapters/journal/sqlite-journal.ts";
import { storeMigrations } from "../../src/adapters/store/sqlite-store.ts";
import { footprint } from "../../src/core/domains/pods/footprint.ts";
import { hold } from "../../src/core/ledger/holds.ts";
import { cleanUp } from "../support/berth.ts";
import { jsonSchemaOf, unsampled } from "./fields.ts";
import {
  expectPromisesKept,
  expectWhole,
  fixtureNames,
  openFixture,
  readingsOf,
} from "./fixture.ts";

afterAll(cleanUp);

test.each(fixtureNames())("the data folder of %s opens whole, and its holds hold", async (name) => {
  const fixture = openFixture(name, "embedded");
  await expectWhole(fixture, () => openSqliteJournal(join(fixture.data, "journal.db")));
  await expectPromisesKept(fixture);
});

test("today's formats have a fixture", () => {
  const [store, journal] = [storeMigrations.length, journalMigrations("integer").length];
  expect(fixtureNames()).toContain(`store-${store}-journal-${journal}`);
});

test.each(["embedded", "postgres"])(
  "every field of every hold is in some %s fixture",
  (journal) => {
    const holds = fixtureNames().flatMap((name) =>
      Object.values(readingsOf(name, journal).holds).flat(),
    );
    const lacking = hold.options.flatMap((schema) => {
      const kind = schema.shape.kind.value;
      return unsampled(
        jsonSchemaOf(schema),
        holds.filter((it) => it.kind === kind),
        kind,
      );
    });
    const footprints = holds.flatMap((it) => it.footprint ?? []);
    lacking.push(...unsampled(jsonSchemaOf(footprint), footprints, "footprint"));
    expect(lacking, "add a fixture that has these: see CONTRIBUTING.md").toEqual([]);
  },
);
