import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:tls";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { loadDomains } from "../../src/app/domains.ts";
import { renewed } from "../../src/features/admission/certificates.ts";
import { cleanUp, eventually } from "../support/berth.ts";
import { aHypervisor, aPipeline } from "../support/resources.ts";
import { cortexPipelines } from "./support/cortex.ts";
import { freePorts } from "./support/programs.ts";
import { startSite } from "./support/site.ts";

let site;
beforeAll(async () => {
  site = await startSite();
}, 900_000);
afterEach(() => site.reset("Pipeline", "Hypervisor"));
afterAll(cleanUp);

const apply = (object, ...flags) =>
  site.kubectl(["apply", "-f", "-", ...flags], object.text ?? JSON.stringify(object));
const misspelt = aPipeline("misspelt", { filters: [{ name: "filter_corect_az" }] });
const isJudging = async () =>
  (await apply(misspelt, "--dry-run=server")).stderr.includes("denied the request");

/** With `Fail`, whatever is taken has really been judged. */
async function installed(more = {}, secrets = {}) {
  const [port] = await freePorts(1);
  const url = `https://127.0.0.1:${port}/validate`;
  const values = { webhook: { url, failurePolicy: "Fail", ...more } };
  const release = await site.install(values, { secrets });
  const pod = await release.startPod({ webhookPort: port });
  await eventually(isJudging);
  return { release, pod, port, values };
}

async function bundleOf({ name }) {
  const path = `/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${name}-webhook`;
  return atob((await site.client.json({ path })).webhooks[0].clientConfig.caBundle ?? "");
}

/** Rejects unless this is the certificate that is served. */
async function assertServes(port, { cert }) {
  const socket = connect({ host: "127.0.0.1", port, ca: cert });
  await once(socket, "secureConnect").finally(() => socket.destroy());
  return true;
}

test.each(["cortex/manifests", "cortex/manifests/2026-02"])(
  "kubectl takes each Pipeline in %s whose steps exist",
  async (folder) => {
    await installed();
    const domains = Object.values(await loadDomains([]));
    for (const pipeline of cortexPipelines(folder)) {
      const { metadata, spec } = pipeline.object;
      const domain = domains.find((it) => it.name === spec.schedulingDomain);
      const known = [domain?.filters, domain?.weighers, domain?.detectors].flat();
      const missing = [spec.filters, spec.weighers, spec.detectors]
        .flatMap((steps) => steps ?? [])
        .filter(({ name }) => !known.some((step) => step?.name === name));
      if (spec.schedulingDomain === "nova") expect(missing).toEqual([]);
      const { code, stderr } = await apply(pipeline);
      expect(code, `${metadata.name}: ${stderr}`).toBe(missing.length > 0 ? 1 : 0);
      for (const { name } of missing) expect(stderr).toContain(`"${name}"`);
      if (code === 0) expect((await site.get("Pipeline", metadata.name)).spec).toEqual(spec);
    }
  },
  120_000,
);

test("kubectl is told what to fix", async () => {
  await installed();
  const capacity = (params) => ({ filters: [{ name: "filter_has_enough_capacity", params }] });
  const cases = [
    [misspelt.spec, /spec\.filters\[0\]\.name: unknown filter .*"filter_correct_az"/],
    [capacity({ lockReserved: "yes" }), /params\.lockReserved: .*must be true or false/],
    [capacity([{ key: "lockReserved", intValue: 1 }]), /params.*must be/],
    [capacity({ lockReservd: true }), /lockReservd.*did you mean "lockReserved"/],
    [{ detectors: [{ name: "avoid_high_steal_pct" }] }, /spec\.detectors: .*need type: detector/],
  ];
  for (const [spec, message] of cases) {
    const { code, stderr } = await apply(aPipeline("wrong", spec));
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(message) });
  }
  const { stderr } = await apply(aHypervisor("a", { spec: { overcommit: { cpu: 0.5 } } }));
  expect(stderr).toContain("spec.overcommit.cpu");
  expect(await site.list("Pipeline")).toEqual([]);

  expect((await apply(aPipeline("good"))).code).toBe(0);
  expect((await apply(aPipeline("good", misspelt.spec))).code).toBe(1);
});

test("its own certificate survives an upgrade and a restart, and is rotated in time", async () => {
  const { release, pod, port, values } = await installed();
  const first = await bundleOf(release);
  await release.upgrade({ ...values, leaseSeconds: 12 });
  expect(await bundleOf(release)).toBe(first);
  await pod.stop();
  await release.startPod({ webhookPort: port });
  await eventually(isJudging);
  expect(await bundleOf(release)).toBe(first);

  // As the Secret would be after ten months.
  const { current, next } = await renewed(undefined, ["127.0.0.1"], Date.now() - 300 * 86_400_000);
  await release.setSecret(`${release.name}-webhook`, {
    ...{ "tls.crt": current.cert, "tls.key": current.key },
    ...{ "next.crt": next.cert, "next.key": next.key },
  });
  await eventually(() => assertServes(port, next));
  const bundle = await bundleOf(release);
  expect(bundle).toContain(current.cert.trim());
  expect(bundle).toContain(next.cert.trim());
  await eventually(isJudging);
});

test("a mounted certificate is served, and reloaded when it changes", async () => {
  const { current, next } = await renewed(undefined, ["127.0.0.1"], Date.now());
  const filesOf = ({ cert, key }) => ({ "tls.crt": cert, "tls.key": key });
  const mounted = { secretName: "mine", caBundle: `${current.cert}\n${next.cert}` };
  const { release, pod, port } = await installed(mounted, { mine: filesOf(current) });

  await release.setSecret("mine", filesOf({ cert: next.cert, key: current.key }));
  await pod.syncVolumes();
  await pod.lineMatching(/cannot get the webhook's certificate/);
  await assertServes(port, current);

  await release.setSecret("mine", filesOf(next));
  await pod.syncVolumes();
  await eventually(() => assertServes(port, next));
  expect(await isJudging()).toBe(true);
});

test("behind its Service, the certificate has the Service's name", async () => {
  const release = await site.install({ webhook: {} });
  await release.startPod();
  const bundle = await eventually(async () => (await bundleOf(release)) || undefined);
  const name = `${release.name}-webhook`;
  expect(new X509Certificate(bundle).checkHost(`${name}.${release.name}.svc`)).toBeDefined();
  const path = `/api/v1/namespaces/${release.name}/services/${name}`;
  expect((await site.client.json({ path })).spec.publishNotReadyAddresses).toBe(true);
});

test("by default, resources can be written while Berth is down", async () => {
  const { pod } = await installed({ failurePolicy: undefined });
  await pod.stop();
  expect((await apply(aPipeline("meanwhile"))).code).toBe(0);
});
