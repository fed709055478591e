import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { storeContract } from "../../../test/contract/store.ts";
import { cleanUp, onCleanUp, temporaryFolder } from "../../../test/support/berth.ts";
import { aHypervisor } from "../../../test/support/resources.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { SqliteStore } from "./sqlite-store.ts";

afterAll(cleanUp);

function open(path = join(temporaryFolder(), "store.db")) {
  const store = new SqliteStore(path);
  onCleanUp(() => store.close());
  return store;
}

const shared = open();
storeContract("SQLite", () => shared);

test("after a restart, versions go on rising and an older watch must list again", async () => {
  const path = join(temporaryFolder(), "store.db");
  const first = open(path);
  const early = await first.create(hypervisorKind, aHypervisor("a"));
  await first.delete({ kind: hypervisorKind, name: "a" });
  await first.close();

  const second = open(path);
  const { resourceVersion } = early.metadata;
  const watch = second.watch(hypervisorKind, resourceVersion, () => {}, AbortSignal.abort());
  await expect(watch).rejects.toMatchObject({ reason: "Expired" });
  const late = await second.create(hypervisorKind, aHypervisor("a"));
  expect(Number(late.metadata.resourceVersion)).toBe(Number(resourceVersion) + 2);
});
