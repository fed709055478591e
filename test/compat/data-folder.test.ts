import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { journalMigrations } from "../../src/adapters/journal/schema.ts";
import { openSqliteJournal } from "../../src/adapters/journal/sqlite-journal.ts";
import { storeMigrations } from "../../src/adapters/store/sqlite-store.ts";
import { cleanUp } from "../support/berth.ts";
import { expectPromisesKept, expectWhole, fixtureNames, openFixture } from "./fixture.ts";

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
