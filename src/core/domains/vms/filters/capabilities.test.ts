import { describe, expect, test } from "vitest";
import { verdictOf } from "../../../../../test/steps/trial.ts";
import { aCloud } from "../../../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../../../test/support/nova.ts";
import { aHypervisor, aPipeline } from "../../../../../test/support/resources.ts";

const differs = "never capability-differs";
const ofType = (hypervisorType) => ({ status: { domainCapabilities: { hypervisorType } } });
const version = { status: { hypervisorVersion: "7.2.22" } };
const asking = (wishes) => ({
  extraSpecs: Object.fromEntries(
    Object.entries(wishes).map(([key, value]) => [`capabilities:${key}`, value]),
  ),
});

describe.each(["filter_capabilities", "filter_compute_capabilities"])("%s", (filter) => {
  test.each([
    { name: "calls kvm QEMU", wishes: { hypervisor_type: "QEMU" }, want: "pass" },
    {
      name: "calls emulation QEMU too",
      host: ofType("qemu"),
      wishes: { hypervisor_type: "QEMU" },
      want: "pass",
    },
    { name: "calls ch CH", host: ofType("ch"), wishes: { hypervisor_type: "CH" }, want: "pass" },
    { name: "drops another type", wishes: { hypervisor_type: "CH" }, want: differs },
    { name: "minds letter case", wishes: { hypervisor_type: "qemu" }, want: differs },
    {
      name: "knows both names of the architecture",
      wishes: { cpu_arch: "x86_64", "cpu_info:arch": "x86_64" },
      want: "pass",
    },
    {
      name: "accepts the very version",
      host: version,
      wishes: { hypervisor_version: ">= 7002022" },
      want: "pass",
    },
    {
      name: "drops the version before",
      host: version,
      wishes: { hypervisor_version: ">= 7002023" },
      want: differs,
    },
    {
      name: "checks a plain key beside an operator",
      wishes: { hypervisor_type: "<or> QEMU <or> CH", cpu_arch: "aarch64" },
      want: differs,
    },
    {
      name: "leaves an unreported key to the caller",
      wishes: { "cpu_info:features": "<in> avx" },
      want: "unchecked capability-unknown",
    },
    {
      name: "checks the keys after an unreported one",
      wishes: { "cpu_info:features": "<in> avx", cpu_arch: "aarch64" },
      want: differs,
    },
    {
      name: "takes 'unknown' as unreported",
      host: ofType("unknown"),
      wishes: { hypervisor_type: "QEMU" },
      want: "unchecked capability-unknown",
    },
    { name: "is off when nothing is asked", host: null, wishes: {}, want: "pass" },
  ])("$name", ({ host, wishes, want }) => {
    expect(verdictOf(filter, { host, request: asking(wishes) })).toBe(want);
  });
});

test("an unreported capability refuses when no caller has judged the host", () => {
  const body = { resources: { cpu: 1, memory: "1Gi" }, ...asking({ "cpu_info:vendor": "Intel" }) };
  expect(aCloud([aHypervisor("a")]).place(body).explanation.reasons).toMatchObject([
    { kind: "never", code: "capability-unknown" },
  ]);
});

test("one host of an odd type is counted, and the others are still judged", () => {
  const cloud = aCloud([
    aHypervisor("odd", ofType("xen")),
    aHypervisor("ch", ofType("ch")),
    aHypervisor("kvm"),
  ]);
  const { hosts, hearing } = cloud.nova(
    aNovaRequest(["odd", "ch", "kvm"], asking({ hypervisor_type: "QEMU" })),
  );
  expect(hosts).toEqual(["kvm"]);
  expect(hearing.events).toMatchObject([
    { event: "filter_capabilities_unknown_hypervisor_type", labels: { hypervisor_type: "xen" } },
  ]);
});

test("later filters still see the other extra specs", () => {
  const filters = [{ name: "filter_capabilities" }, { name: "filter_has_accelerators" }];
  const extraSpecs = { "capabilities:cpu_arch": "x86_64", "accel:device_profile": "gpu" };
  const cloud = aCloud([aHypervisor("a"), aPipeline("p", { filters })]);
  expect(cloud.nova(aNovaRequest(["a"], { extraSpecs, pipeline: "p" })).hosts).toEqual([]);
});
