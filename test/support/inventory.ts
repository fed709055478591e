import { onCleanUp, startBerth, temporaryFolder } from "./berth.ts";
import { OpenStackDouble } from "./openstack-double.ts";

export const hypervisors = "/apis/kvm.cloud.sap/v1/hypervisors";

export async function startDouble() {
  const double = await OpenStackDouble.start();
  onCleanUp(() => double.stop());
  return double;
}

/** A server that has read the double, and asks it for changes ten times a second. */
export async function startFollowing(double, { args = [], ...options } = {}) {
  const berth = await startBerth({
    args: ["--cloud", "double", "--cloud-poll-seconds", "0.1", ...args],
    env: double.configure(temporaryFolder()),
    ...options,
  });
  return {
    ...berth,
    hypervisor: (name) => berth.get(`${hypervisors}/${name}`),
    names: async () => (await berth.get(hypervisors)).items.map((it) => it.metadata.name),
    fleet: async () => (await berth.get("/v1/status")).domains[0],
    async patch(path, body) {
      const type = { "content-type": "application/merge-patch+json" };
      const reply = await berth.call("PATCH", `${hypervisors}/${path}`, body, type);
      if (reply.status !== 200) throw new Error(JSON.stringify(reply.body));
    },
  };
}
