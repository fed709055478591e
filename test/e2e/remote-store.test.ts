import { afterAll, beforeAll } from "vitest";
import { ApiClient } from "../../src/adapters/kubernetes/client.ts";
import { RemoteStore } from "../../src/adapters/kubernetes/remote-store.ts";
import { storeContract } from "../contract/store.ts";
import { cleanUp, onCleanUp, startBerth } from "../support/berth.ts";

let store;
beforeAll(async () => {
  store = new RemoteStore(new ApiClient({ url: (await startBerth()).url }));
  onCleanUp(() => store.close());
});
afterAll(cleanUp);

storeContract("Berth's resource API", () => store);
