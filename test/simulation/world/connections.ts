import type { Journal } from "../../../src/adapters/journal/journal.ts";
import { OpenStackError, type Transport } from "../../../src/adapters/openstack/transport.ts";
import { ApiError } from "../../../src/adapters/store/api-error.ts";
import type { Store } from "../../../src/adapters/store/store.ts";
import type { World } from "./world.ts";

// The store, the journal and the cloud as a server reaches them: over the network.

const noAnswer = () => new ApiError("ServiceUnavailable", "the store did not answer");

export function storeConnection(world: World): Store {
  const { store, network, trace } = world;
  const read = (work) => network.call({ link: "store", work, failure: noAnswer });
  function write(work) {
    const counted = () =>
      work().catch((error) => {
        if (error.reason === "Conflict") trace.note("write conflict", error.message);
        throw error;
      });
    return network.call({ link: "store", isWrite: true, work: counted, failure: noAnswer });
  }
  return {
    get: (ref) => read(() => store.get(ref)),
    list: (kind, options) => read(() => store.list(kind, options)),
    create: (kind, object) => write(() => store.create(kind, object)),
    replace: (kind, object, part) => write(() => store.replace(kind, object, part)),
    patch: (ref, patch, part) => write(() => store.patch(ref, patch, part)),
    delete: (ref, ifVersion) => write(() => store.delete(ref, ifVersion)),
    watch: (...call) => watch(world, ...call),
    close: async () => {},
  };
}

/** Events come in order, but late or twice. A watch that breaks loses those that it still had. */
function watch(
  world: World,
  ...[kind, afterVersion, onChange, signal]: Parameters<Store["watch"]>
) {
  const { clock, dice, network, store, trace } = world;
  const { actor } = clock;
  return new Promise<void>((resolve, reject) => {
    if (signal.aborted) return resolve();
    const queue = [];
    let [state, dueAt] = ["open", 0];
    function deliver() {
      try {
        if (!signal.aborted) queue.shift()();
      } catch (error) {
        end(reject, error);
      }
    }
    function send(event: () => void, delayMs: number) {
      queue.push(event);
      dueAt = Math.max(dueAt, clock.now + delayMs);
      clock.after(dueAt - clock.now, deliver, actor);
    }
    function end(settle, error = undefined) {
      state = "closed";
      stop();
      settle(error);
    }
    const stop = store.follow(kind, afterVersion, (change) => {
      if (state === "open" && (network.outages.has("store") || network.meets("failed"))) {
        state = "broken";
        const isExpired = dice.chance(0.5);
        trace.note(isExpired ? "watch expired" : "watch dropped", `${actor.name}, ${kind.kind}`);
        const error = isExpired ? new ApiError("Expired", "list again") : noAnswer();
        send(() => end(reject, error), dice.pick(10, 1000, 8000));
      }
      if (state !== "open") return trace.count("lost event");
      send(() => onChange(change), network.delayMs("event"));
      if (!network.meets("unknown")) return;
      trace.count("repeated event");
      send(() => onChange(change), network.delayMs("event"));
    });
    signal.addEventListener("abort", () => end(resolve));
  });
}

export function journalConnection({ clock, journal, network }: World): Journal {
  const { actor } = clock;
  const connection = journal.connect();
  const failure = () => new Error("the journal did not answer");
  const remote = (name: string) => (argument) => {
    const isWrite = name === "commit" || name === "takeOver";
    const { epoch } = journal;
    // A takeover raises only the epoch that it has read, and a dead process does not try again.
    const isVoid = () => name === "takeOver" && actor.isDead && journal.epoch !== epoch;
    const work = () => isVoid() || connection[name](argument);
    return network.call({ link: "journal", isWrite, work, failure });
  };
  return Object.fromEntries(Object.keys(connection).map((name) => [name, remote(name)]));
}

export function cloudConnection({ nova, network }: World): Transport["send"] {
  const failure = () => new OpenStackError("the cloud did not answer");
  return async (message, signal) => {
    if (signal.aborted) throw failure();
    const isWrite = message.method !== "GET";
    return network.call({ link: "cloud", isWrite, work: () => nova.answer(message), failure });
  };
}
