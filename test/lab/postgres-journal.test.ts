import { join } from "node:path";
import { inspect } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Superseded } from "../../src/adapters/journal/journal.ts";
import { openPostgresJournal } from "../../src/adapters/journal/postgres-journal.ts";
import { aRecord } from "../contract/journal.ts";
import { cleanUp, eventually, launch, onCleanUp, root, temporaryFolder } from "../support/berth.ts";
import { startPostgres } from "./support/postgres.ts";
import { programs } from "./support/programs.ts";
import { startProxy } from "./support/proxy.ts";

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
}, 900_000);
afterAll(cleanUp);

function open(url) {
  const journal = openPostgresJournal(url);
  onCleanUp(() => journal.close());
  return journal;
}

async function leading(route = (url) => url) {
  const url = await postgres.createDatabase();
  const journal = open(route(url));
  await journal.takeOver();
  return { url, journal };
}

const heldIn = async (journal) => (await journal.holdsOf("nova")).map((it) => it.workloadId).sort();

/** Raises the epoch in a transaction that stays open until the result is called. */
async function beginTakeOver(url) {
  const psql = launch((await programs()).psql, ["-X", "-d", url]);
  psql.child.stdin.write("begin; update writer set epoch = epoch + 1;\n");
  await psql.lineMatching(/UPDATE 1/);
  return (ending) => psql.child.stdin.end(`${ending};\n`);
}

test("a replica that never took over reads, and makes no table", async () => {
  const url = await postgres.createDatabase();
  const [follower, leader, record] = [open(url), open(url), aRecord("a")];
  expect(await follower.search({ limit: 1 })).toEqual([]);
  await expect(follower.commit(record)).rejects.toThrow(Superseded);
  expect(await postgres.sql(url, "select to_regclass('journal_format')")).toBe("");
  await leader.takeOver();
  await leader.commit(record);
  expect(await follower.get(record.id)).toEqual(record.entries[0]);
});

test("of replicas that start at once, all migrate safely and one may write", async () => {
  const url = await postgres.createDatabase();
  const replicas = Array.from({ length: 6 }, () => open(url));
  await Promise.all(replicas.map((it) => it.search({ limit: 1 })));
  await Promise.all(replicas.map((it) => it.takeOver()));
  const commits = await Promise.allSettled(replicas.map((it) => it.commit(aRecord("a"))));
  expect(commits.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  expect(await postgres.sql(url, "select epoch from writer")).toBe("6");
});

test("a newer format is refused untouched", async () => {
  const { url, journal } = await leading();
  await postgres.sql(url, "insert into journal_format values (99)");
  await expect(journal.takeOver()).rejects.toThrow("has format 99");
  await expect(open(url).holdsOf("nova")).rejects.toThrow("has format 99");
  expect(await postgres.sql(url, "select epoch from writer")).toBe("1");
});

test("a commit that waits behind a takeover is fenced off", async () => {
  const { url, journal } = await leading();
  const end = await beginTakeOver(url);
  const outcome = journal.commit(aRecord("late")).catch((error) => error);
  const waiting = "select count(*) from pg_locks where not granted";
  await eventually(async () => (await postgres.sql(url, waiting)) === "1");
  end("commit");
  expect(await outcome).toBeInstanceOf(Superseded);
  expect(await heldIn(journal)).toEqual([]);
});

test("the server cancels a commit that waits too long, so it never lands later", async () => {
  const { url, journal } = await leading();
  const end = await beginTakeOver(url);
  await expect(journal.commit(aRecord("lost"))).rejects.toThrow("statement timeout");
  end("rollback");
  await journal.commit(aRecord("next"));
  expect(await heldIn(journal)).toEqual(["next"]);
});

test("statements and new connections give up on a silent network, and then heal", async () => {
  const proxy = await startProxy(postgres.port);
  const throughProxy = (url) => url.replace(`:${postgres.port}/`, `:${proxy.port}/`);
  const { url, journal } = await leading(throughProxy);
  await journal.commit(aRecord("before"));
  proxy.stall();
  const calls = [journal.commit(aRecord("lost")), open(throughProxy(url)).takeOver()];
  await Promise.all(calls.map((call) => expect(call).rejects.toThrow("timeout")));
  proxy.mend();
  await journal.commit(aRecord("after"));
  expect(await heldIn(open(url))).toEqual(["after", "before"]);
});

test("a takeover that arrives after its sender has died deposes nobody", async () => {
  const proxy = await startProxy(postgres.port);
  const url = await postgres.createDatabase();
  const dying = launch(process.execPath, [
    ...[join(root, "bin/berth.js"), "serve", "--listen", "127.0.0.1:0"],
    ...["--data", temporaryFolder()],
    ...["--journal", url.replace(`:${postgres.port}/`, `:${proxy.port}/`)],
  ]);
  const deliver = await proxy.delay('update "writer"');
  dying.child.kill("SIGKILL");
  const successor = open(url);
  await successor.takeOver();
  await deliver();
  await successor.commit(aRecord("next"));
  expect(await heldIn(successor)).toEqual(["next"]);
});

test("it keeps its holds and its epoch through a crash of PostgreSQL", async () => {
  const { journal } = await leading();
  await journal.commit(aRecord("before"));
  await postgres.restart(() => expect(journal.commit(aRecord("down"))).rejects.toThrow("journal"));
  await journal.commit(aRecord("after"));
  expect(await heldIn(journal)).toEqual(["after", "before"]);
});

test.each([
  ["s3cr3t", "authentication failed"],
  ["s3cr3t%zz", "authentication failed"],
  ["1/s3cr3t", "percent-encoded"],
  ["1?s3cr3t", "percent-encoded"],
  ["s3cr3t#", "percent-encoded"],
])("the wrong password %s is in no error", async (password, message) => {
  const url = `postgres://localhost:${password}@127.0.0.1:${postgres.port}/postgres`;
  const error = await (async () => open(url).takeOver())().catch(inspect);
  expect(error).toContain(message);
  expect(error).not.toContain("s3cr3t");
});
