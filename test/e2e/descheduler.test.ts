import { afterAll, expect, test } from "vitest";
import { cleanUp, eventually, onCleanUp } from "../support/berth.ts";
import { aMetric, aPrometheusSecret, byLabel } from "../support/knowledge.ts";
import { deschedulings, startMigratingDouble, startMoving } from "../support/moves.ts";
import { flat, startPrometheusDouble } from "../support/prometheus-double.ts";

afterAll(cleanUp);

const detectors = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "Pipeline",
  metadata: { name: "noise" },
  spec: {
    schedulingDomain: "nova",
    type: "detector",
    detectors: [{ name: "vm_metric", params: { knowledge: "vm-noise", above: 20 } }],
  },
};

test("what detectors find is a dry run, and moves once that is switched off", async () => {
  const double = await startMigratingDouble("a", "b");
  const { state, hosts } = double;
  const [noisy, circling, quiet] = [1, 2, 3].map(() => state.addServer(hosts.a));
  const hop = (server, [source_compute, dest_compute], status, hoursAgo) => {
    const createdAt = Date.now() - hoursAgo * 3_600_000;
    state.addMigration(server, { source_compute, dest_compute, status, createdAt });
  };
  hop(circling, "ab", "completed", 5);
  hop(circling, "ba", "completed", 4);
  hop(noisy, "ab", "failed", 5);
  hop(noisy, "ab", "error", 4);
  const prometheus = await startPrometheusDouble(() =>
    [noisy, circling, quiet].map((it) => flat({ vm: it.id }, it === quiet ? 5 : 50)),
  );
  onCleanUp(prometheus.stop);

  const args = ["--detect-seconds", "0.1"];
  const trying = await startMoving(double, { args });
  const knowledge = byLabel("vm-noise", "noise", "vm");
  await trying.apply(aPrometheusSecret(prometheus.url), aMetric("noise"), knowledge, detectors);
  expect((await trying.ended(noisy)).berth).toMatchObject({
    phase: "DryRun",
    message: "would move from a to b",
  });
  await eventually(async () => /fate="cycle"\} [1-9]/.test(await trying.get("/metrics")));
  expect((await trying.get(deschedulings)).items).toMatchObject([
    { spec: { ref: noisy.id, prevHost: "a", reason: expect.stringMatching(/is 50, above 20/) } },
  ]);
  expect(double.migrations.accepted).toEqual([]);
  await trying.stop();

  const moving = await startMoving(double, { args: [...args, "--deschedule"], data: trying.data });
  await moving.says(noisy, /moved from a to b/);
  // It is as noisy on its new host, and is left there.
  const rounds = async () => Number(/fate="known"\} (\d+)/.exec(await moving.get("/metrics"))[1]);
  const before = await eventually(rounds);
  await eventually(async () => (await rounds()) > before + 2);
  expect(double.migrations.accepted).toEqual([
    { id: noisy.id, type: "live-migration", target: "b" },
  ]);
});
