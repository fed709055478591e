import { eventually } from "./berth.ts";
import { startDouble, startFollowing } from "./inventory.ts";

export const deschedulings = "/apis/cortex.cloud/v1alpha1/deschedulings";

export const aDescheduling = (name, spec, labels = undefined) => ({
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "Descheduling",
  metadata: { name, labels },
  spec: { refType: "novaServerUUID", prevHostType: "novaComputeHostName", ...spec },
});

/** What a test asks of a server that moves VMs. A Descheduling has the name of its VM. */
export function withMoves(berth) {
  const read = async ({ id }) => (await berth.get(`${deschedulings}/${id}`)).status;
  const until = (server, isReached) =>
    eventually(async () => {
      const status = await read(server);
      if (status?.berth && isReached(status)) return status;
      throw new Error(`the Descheduling says ${JSON.stringify(status?.berth)}`);
    });
  return {
    ...berth,
    /** Once the ledger has the server. */
    async deschedule(server, spec = {}, labels = undefined) {
      await eventually(async () =>
        (await berth.hypervisor(server.host.name)).status.instances.some(
          ({ id, name }) => id === server.id && name,
        ),
      );
      await berth.apply(aDescheduling(server.id, { ref: server.id, ...spec }, labels));
    },
    says: (server, pattern) => until(server, (it) => pattern.test(it.berth.message)),
    ended: (server) => until(server, (it) => it.conditions[0].status !== "Unknown"),
    holdsNothing: () =>
      eventually(async () => !/^berth_moves_open.* [1-9]/m.test(await berth.get("/metrics"))),
  };
}

export async function startMoving(double, { args = [], ...options } = {}) {
  return withMoves(await startFollowing(double, { args: ["--allow-moves", ...args], ...options }));
}

/** A double with these hosts, whose migrations a test can stop at any stage, server by server. */
export async function startMigratingDouble(...names) {
  const double = await startDouble();
  const scripts = new Map();
  double.migrations.before = (stage, migration) =>
    scripts.get(migration.server.id)?.(stage, migration);
  const script = ({ id }, before) => scripts.set(id, before);
  return Object.assign(double, {
    hosts: Object.fromEntries(names.map((name) => [name, double.state.addHost(name)])),
    script,
    callsFor: ({ id }) =>
      double.migrations.accepted.flatMap((it) => (it.id === id ? `${it.type} ${it.target}` : [])),
    /** `reached` resolves when the server's migration stops, and `release` lets it go on. */
    stopBefore(server, wanted) {
      const stop = {};
      const released = new Promise((resolve) => Object.assign(stop, { release: resolve }));
      stop.reached = new Promise((resolve) => {
        script(server, (stage) => {
          if (stage !== wanted) return undefined;
          resolve();
          return released;
        });
      });
      return stop;
    },
  });
}
