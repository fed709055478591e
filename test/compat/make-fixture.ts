// Stores what today's build writes, under a new name. It needs the lab's programs and files.
import { copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openPostgresJournal } from "../../src/adapters/journal/postgres-journal.ts";
import { openSqliteJournal } from "../../src/adapters/journal/sqlite-journal.ts";
import { collectionPath } from "../../src/core/resources/kind.ts";
import { kinds } from "../../src/core/resources/kinds.ts";
import { leaseKind } from "../../src/core/resources/lease.ts";
import { startCluster } from "../lab/support/cluster.ts";
import { startPostgres } from "../lab/support/postgres.ts";
import { labFolder, outputOf } from "../lab/support/programs.ts";
import { cleanUp, startBerth, temporaryFolder } from "../support/berth.ts";
import { fixturesFolder, stillArgs } from "./fixture.ts";
import { storeFleetingHolds } from "./fleeting-holds.ts";
import { bindInCluster, prepareCluster, workEmbedded } from "./scenario.ts";

const domains = ["nova", "cinder", "manila", "pods", "machines"];

async function answersOf({ data, args }) {
  const server = await startBerth({ data, args: [...args, ...stillArgs] });
  const answers = {};
  // Leases are kept in memory.
  for (const kind of kinds.filter((it) => it !== leaseKind)) {
    const { items } = await server.get(collectionPath(kind));
    if (items.length === 0) throw new Error(`the scenario stores no ${kind.kind}`);
    answers[collectionPath(kind)] = { items };
  }
  const { items } = await server.get("/v1/decisions?limit=100");
  answers["/v1/decisions?limit=100"] = { items };
  for (const { id } of items) answers[`/v1/decisions/${id}`] = await server.explain(id);
  await server.stop();
  return answers;
}

async function make(folder: string, cluster, url?: string) {
  const data = temporaryFolder();
  const site = { data, args: ["--claim-seconds", "86400", ...(url ? ["--journal", url] : [])] };
  await bindInCluster(cluster, site, url ? "second" : "first");
  await workEmbedded(site);
  const openJournal = () =>
    url ? openPostgresJournal(url) : openSqliteJournal(join(data, "journal.db"));
  await storeFleetingHolds(openJournal());
  const [madeAt, answers] = [new Date().toISOString(), await answersOf(site)];
  const journal = openJournal();
  const holds = {};
  for (const domain of domains) holds[domain] = await journal.holdsOf(domain);
  await journal.close();

  mkdirSync(join(folder, "data"), { recursive: true });
  for (const name of readdirSync(data).filter((it) => it.endsWith(".db"))) {
    copyFileSync(join(data, name), join(folder, "data", name));
  }
  writeFileSync(join(folder, "readings.json"), `${JSON.stringify({ madeAt, holds, answers })}\n`);
  if (!url) return;
  const dump = ["--no-owner", "--file", join(folder, "journal.sql"), url];
  await outputOf(join(labFolder, "bin/pg_dump"), dump);
}

const folder = join(fixturesFolder, process.argv[2] ?? "");
if (!process.argv[2] || existsSync(folder)) {
  throw new Error("give a new name, such as store-2-journal-1: a fixture is never made again");
}
try {
  const [cluster, postgres] = await Promise.all([startCluster(), startPostgres()]);
  await prepareCluster(cluster);
  await make(join(folder, "embedded"), cluster);
  await make(join(folder, "postgres"), cluster, await postgres.createDatabase());
} finally {
  await cleanUp();
}
