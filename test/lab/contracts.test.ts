import { afterAll, beforeAll } from "vitest";
import { openPostgresJournal } from "../../src/adapters/journal/postgres-journal.ts";
import { journalContract } from "../contract/journal.ts";
import { storeContract } from "../contract/store.ts";
import { cleanUp, onCleanUp } from "../support/berth.ts";
import { startCluster } from "./support/cluster.ts";
import { startPostgres } from "./support/postgres.ts";

let cluster;
let postgres;
beforeAll(async () => {
  [cluster, postgres] = [await startCluster(), await startPostgres()];
  await cluster.installCrds("deploy/chart/definitions");
}, 900_000);
afterAll(cleanUp);

storeContract("Kubernetes", () => cluster.store);

journalContract("PostgreSQL", async () => {
  const url = await postgres.createDatabase();
  return async () => {
    const journal = openPostgresJournal(url);
    onCleanUp(() => journal.close());
    return journal;
  };
});
