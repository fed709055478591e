import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { ApiClient } from "../../src/adapters/kubernetes/client.ts";
import { cleanUp, eventually, launch, program, temporaryFolder } from "../support/berth.ts";
import { startFakeLibvirtd } from "../support/fake-libvirtd.ts";
import { aBoundDomain, uuidOf } from "../support/libvirt-xml.ts";
import { startSite } from "./support/site.ts";

afterAll(cleanUp);

/** Does a kubelet's part for the DaemonSet on one node: its arguments, and a token that names the node. */
async function startAgentPod(site, namespace, node, socket) {
  const post = (path, body) => site.client.json({ method: "POST", path, body });
  const name = `${namespace}-agent`;
  const path = `/apis/apps/v1/namespaces/${namespace}/daemonsets/${name}`;
  const { spec } = (await site.client.json({ path })).spec.template;
  const core = `/api/v1/namespaces/${namespace}`;
  await post(`${core}/pods`, { metadata: { name }, spec: { ...spec, nodeName: node } });
  const { status } = await post(`${core}/serviceaccounts/${spec.serviceAccountName}/token`, {
    spec: { boundObjectRef: { apiVersion: "v1", kind: "Pod", name } },
  });
  const account = temporaryFolder();
  for (const [file, text] of Object.entries({
    token: status.token,
    "ca.crt": site.ca,
    namespace,
  })) {
    writeFileSync(join(account, file), text);
  }
  const args = spec.containers[0].args.map((argument) =>
    argument
      .replace("$(NODE_NAME)", node)
      .replace("=/run/libvirt", `=${dirname(socket)}`)
      .replace("=/host", `=${account}`)
      .replace("=/var/run/secrets/kubernetes.io/serviceaccount", `=${account}`),
  );
  const env = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: `${site.port}` };
  const client = new ApiClient({ ...site.endpoint, token: status.token });
  return { ...launch(process.execPath, [program, ...args], { env }), client };
}

test("the DaemonSet's agent reports its own node to the cluster, and no other", async () => {
  const [site, libvirt] = [await startSite(), await startFakeLibvirtd()];
  const release = await site.install({
    config: { silenceSeconds: 5 },
    agent: {
      enabled: true,
      nodeSelector: { kvm: "true" },
      socket: `/var/run/libvirt/${basename(libvirt.socket)}`,
      extraArgs: ["--heartbeat-seconds=0.5"],
    },
  });
  const server = await release.startPod();
  const agent = await startAgentPod(site, release.name, "node-1", libvirt.socket);
  const nova = async () => (await server.get("/v1/status")).domains[0];

  const body = { id: uuidOf(1), resources: { cpu: 1, memory: "512Mi" } };
  await eventually(async () => (await server.place(body)).hosts[0] === "node-1");
  libvirt.host.domains.set(body.id, aBoundDomain(1, { cell: 1, cpuset: "4-7" }));
  libvirt.sendEvent();
  await eventually(async () => (await nova()).claims === 0);

  const leases = `/apis/coordination.k8s.io/v1/namespaces/${release.name}/leases`;
  for (const [method, path, name] of [
    ["POST", "/apis/kvm.cloud.sap/v1/hypervisors", "node-2"],
    ["POST", leases, "agent.node-2"],
    ["PATCH", `${leases}/${release.name}`, release.name],
  ]) {
    const type = path.includes("kvm") && { apiVersion: "kvm.cloud.sap/v1", kind: "Hypervisor" };
    const call = { method, path, query: { dryRun: "All" }, body: { ...type, metadata: { name } } };
    await eventually(() =>
      agent.client.json(call).then(
        () => false,
        ({ message }) => /its own node/.test(message),
      ),
    );
  }

  agent.child.kill("SIGSTOP");
  await eventually(async () => (await nova()).hosts.stale === 1);
  agent.child.kill("SIGCONT");
  await eventually(async () => (await nova()).hosts.live === 1);
  expect(release.calls().filter((call) => call.isDenied)).toEqual([]);
}, 900_000);
