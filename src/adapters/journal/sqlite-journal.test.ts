import { join } from "node:path";
import { afterEach } from "vitest";
import { journalContract } from "../../../test/contract/journal.ts";
import { cleanUp, onCleanUp, temporaryFolder } from "../../../test/support/berth.ts";
import { openSqliteJournal } from "./sqlite-journal.ts";

afterEach(cleanUp);

journalContract("SQLite", async () => {
  const path = join(temporaryFolder(), "journal.db");
  return async () => {
    const journal = openSqliteJournal(path);
    onCleanUp(() => journal.close());
    return journal;
  };
});
