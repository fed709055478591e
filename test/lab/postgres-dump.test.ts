import { join } from "node:path";
import { afterAll, test } from "vitest";
import { openPostgresJournal } from "../../src/adapters/journal/postgres-journal.ts";
import { expectPromisesKept, expectWhole, fixtureNames, openFixture } from "../compat/fixture.ts";
import { cleanUp } from "../support/berth.ts";
import { startPostgres } from "./support/postgres.ts";
import { outputOf, programs } from "./support/programs.ts";

afterAll(cleanUp);

test.each(fixtureNames())("the dump of %s opens whole, and its holds hold", async (name) => {
  const fixture = openFixture(name, "postgres");
  const url = await (await startPostgres()).createDatabase();
  const dump = join(fixture.folder, "journal.sql");
  await outputOf((await programs()).psql, ["-X", "-v", "ON_ERROR_STOP=1", "-d", url, "-f", dump]);
  await expectWhole(fixture, () => openPostgresJournal(url), ["--journal", url]);
  await expectPromisesKept(fixture, ["--journal", url]);
});
