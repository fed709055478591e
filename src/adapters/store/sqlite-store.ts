import { randomUUID } from "node:crypto";
import { z } from "zod";
import { type JsonObject, mergePatch, sameJson } from "../../core/json.ts";
import { messageOf } from "../../core/problems.ts";
import { timestampOf } from "../../core/resources/fields.ts";
import { type KindName, type Resource, resource } from "../../core/resources/kind.ts";
import { type Database, inMemory, isDiskFault } from "../sqlite/database.ts";
import { DiskSync } from "../sqlite/disk-sync.ts";
import { openDatabase } from "../sqlite/migrate.ts";
import { ApiError, notFound } from "./api-error.ts";
import { ChangeLog } from "./change-log.ts";
import { created, isFinalized, revised } from "./revision.ts";
import {
  type Change,
  type ListOptions,
  type Page,
  type Part,
  type Ref,
  refOf,
  type Store,
} from "./store.ts";

export const storeMigrations = [
  `create table resources (
     kind text not null, namespace text not null, name text not null, body text not null,
     primary key (kind, namespace, name));
   create table clock (version integer not null);
   insert into clock values (1);`,
];

const bodyRow = z.object({ body: z.string() });
const cursorShape = z.tuple([z.string(), z.string(), z.string()]);

/** Without the API version, so that an object stays put when its kind gets a new one. */
function kindKey({ apiVersion, plural }: KindName): string {
  const [group, version] = apiVersion.split("/");
  return version ? `${plural}.${group}` : plural;
}

const rowKeyOf = ({ kind, namespace = "", name }: Ref) => [kindKey(kind), namespace, name];

const objectIn = (row: unknown) => resource.parse(JSON.parse(bodyRow.parse(row).body));

const timestampNow = () => timestampOf(Date.now());

/** The embedded store. Watchers hear of a write before its caller does. */
export class SqliteStore implements Store {
  readonly #database: Database;
  readonly #disk: DiskSync | undefined;
  readonly #changes: ChangeLog;
  #version: number;
  /** Nearly every write follows its caller's read of the same object. */
  #lastRead: Readonly<{ key: string[]; object: Resource | undefined }> | undefined;

  constructor(path: string) {
    this.#database = openDatabase(path, storeMigrations);
    this.#disk = path === inMemory ? undefined : new DiskSync(this.#database);
    const [clock] = this.#database.prepare("select version from clock").all([]);
    this.#version = z.object({ version: z.int() }).parse(clock).version;
    this.#changes = new ChangeLog(this.#version);
  }

  async get(ref: Ref): Promise<Resource | undefined> {
    return this.#read(ref);
  }

  async list(kind: KindName, { namespace, limit, cursor }: ListOptions = {}): Promise<Page> {
    const [resourceVersion, ...after] = cursor ? readCursor(cursor) : [`${this.#version}`, "", ""];
    const rows = this.#database
      .prepare(
        `select body from resources
         where kind = ?1 and (?2 is null or namespace = ?2) and (namespace, name) > (?3, ?4)
         order by namespace, name limit ?5`,
      )
      .all([kindKey(kind), namespace, ...after, limit ? limit + 1 : -1]);
    const items = rows.slice(0, limit || undefined).map(objectIn);
    const last = rows.length > items.length ? items.at(-1)?.metadata : undefined;
    const next = last && JSON.stringify([resourceVersion, last.namespace ?? "", last.name]);
    return { items, resourceVersion, cursor: next && Buffer.from(next).toString("base64url") };
  }

  async create(kind: KindName, object: Resource): Promise<Resource> {
    if (this.#read(refOf(kind, object))) {
      throw new ApiError("AlreadyExists", `${kind.kind} "${object.metadata.name}" already exists`);
    }
    return this.#write(kind, "ADDED", created(object, randomUUID(), timestampNow()));
  }

  async replace(kind: KindName, object: Resource, part: Part = "main"): Promise<Resource> {
    const current = this.#current(refOf(kind, object), object.metadata.resourceVersion);
    return this.#revise(kind, current, revised(current, object, part));
  }

  async patch(ref: Ref, patch: JsonObject, part: Part = "main"): Promise<Resource> {
    return this.replace(ref.kind, resource.parse(mergePatch(this.#current(ref), patch)), part);
  }

  async delete(ref: Ref, ifVersion?: string): Promise<void> {
    const current = this.#current(ref, ifVersion);
    const metadata = { deletionTimestamp: timestampNow(), ...current.metadata };
    await this.#revise(ref.kind, current, { ...current, metadata });
  }

  watch(kind: KindName, after: string, onChange: (change: Change) => void, signal: AbortSignal) {
    return this.#changes.watch(kindKey(kind), Number(after), onChange, signal);
  }

  async close(): Promise<void> {
    await this.#disk?.close();
    this.#database.close();
  }

  #read(ref: Ref): Resource | undefined {
    const key = rowKeyOf(ref);
    if (sameJson(key, this.#lastRead?.key)) return this.#lastRead?.object;
    const row = this.#database
      .prepare("select body from resources where kind = ? and namespace = ? and name = ?")
      .get(key);
    this.#lastRead = { key, object: row === undefined ? undefined : objectIn(row) };
    return this.#lastRead.object;
  }

  #current(ref: Ref, ifVersion?: string): Resource {
    const current = this.#read(ref);
    if (!current) throw notFound(ref);
    if (ifVersion && ifVersion !== current.metadata.resourceVersion) {
      const message = `${ref.kind.kind} "${ref.name}" has changed since version ${ifVersion}; read it again`;
      throw new ApiError("Conflict", message);
    }
    return current;
  }

  async #revise(kind: KindName, current: Resource, next: Resource): Promise<Resource> {
    if (sameJson(current, next)) return current;
    return this.#write(kind, isFinalized(next) ? "DELETED" : "MODIFIED", next);
  }

  async #write(kind: KindName, type: Change["type"], unversioned: Resource): Promise<Resource> {
    const version = this.#version + 1;
    const metadata = { ...unversioned.metadata, resourceVersion: `${version}` };
    const object = { ...unversioned, metadata };
    const text = JSON.stringify(object);
    const key = rowKeyOf(refOf(kind, object));
    const database = this.#database;
    this.#lastRead = undefined;
    this.#commit(() => {
      if (type === "DELETED") {
        database
          .prepare("delete from resources where kind = ? and namespace = ? and name = ?")
          .run(key);
      } else {
        database
          .prepare(
            "insert into resources values (?, ?, ?, ?) on conflict do update set body = excluded.body",
          )
          .run([...key, text]);
      }
      database.prepare("update clock set version = ?").run([version]);
    });
    this.#version = version;
    this.#changes.append({ version, kind: kindKey(kind), type, text }, { type, object });
    await this.#disk?.flush();
    return object;
  }

  #commit(work: () => void): void {
    try {
      this.#database.transaction(work);
    } catch (error) {
      if (!isDiskFault(error)) throw error;
      throw new ApiError("ServiceUnavailable", `the store cannot be written: ${messageOf(error)}`);
    }
  }
}

function readCursor(cursor: string): z.output<typeof cursorShape> {
  try {
    return cursorShape.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new ApiError("BadRequest", "continue: is not a token that this server gave out");
  }
}
