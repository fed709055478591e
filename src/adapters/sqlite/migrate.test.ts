import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { cleanUp, temporaryFolder } from "../../../test/support/berth.ts";
import { openDatabase } from "./migrate.ts";

afterEach(cleanUp);

const first = "create table notes (text); insert into notes values ('kept')";
const second = "alter table notes add column author";

function aDatabase(migrations) {
  const path = join(temporaryFolder(), "test.db");
  openDatabase(path, migrations).close();
  return path;
}

const notesIn = (path, migrations) =>
  openDatabase(path, migrations).prepare("select * from notes").all([]);

test("migrates an older format, and backs it up first", () => {
  const path = aDatabase([first]);
  expect(notesIn(path, [first, second])).toEqual([{ text: "kept", author: null }]);
  expect(notesIn(`${path}.format-1.backup`, [first])).toEqual([{ text: "kept" }]);
});

test("a migration that fails changes nothing", () => {
  const path = aDatabase([first]);
  expect(() => openDatabase(path, [first, second, "nonsense"])).toThrow("syntax");
  expect(notesIn(path, [first])).toEqual([{ text: "kept" }]);
});

test("refuses a newer format untouched", () => {
  const path = aDatabase([first, second]);
  const before = readFileSync(path);
  expect(() => openDatabase(path, [first])).toThrow("has format 2");
  expect(readFileSync(path)).toEqual(before);
});

test("names a file that is no database", () => {
  const path = join(temporaryFolder(), "test.db");
  writeFileSync(path, "words ".repeat(100));
  expect(() => openDatabase(path, [first])).toThrow(`cannot read ${path}`);
});

test("binds the values on which the driver would abort the process", () => {
  const statement = openDatabase(aDatabase([first]), [first]).prepare("select ? as it");
  expect(statement.all([true])).toEqual([{ it: 1 }]);
  expect(() => statement.all([{}])).toThrow("cannot store");
});
