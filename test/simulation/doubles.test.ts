import { journalContract } from "../contract/journal.ts";
import { storeContract } from "../contract/store.ts";
import { MemoryJournal } from "./world/memory-journal.ts";
import { MemoryStore } from "./world/memory-store.ts";

const store = new MemoryStore();
storeContract("the simulation's double", () => store);

journalContract("the simulation's double", async () => {
  const journal = new MemoryJournal();
  return async () => journal.connect();
});
