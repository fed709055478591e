import { expect, test } from "vitest";
import { GiB, MiB } from "../../quantity.ts";
import { reservedVm, whyUnsupported } from "./reserved-vm.ts";

const cell = { sharedCpus: 5, dedicatedCpus: 0, memoryBytes: 8 * GiB, pageSize: undefined };

test.each([
  [{}, []],
  [{ "hw:numa_nodes": "many" }, []],
  [
    { "hw:numa_nodes": "2" },
    [2, 3].map((sharedCpus) => ({ ...cell, sharedCpus, memoryBytes: 4 * GiB })),
  ],
  [{ "hw:cpu_policy": "dedicated" }, [{ ...cell, sharedCpus: 0, dedicatedCpus: 5 }]],
  [{ "hw:mem_page_size": "2048" }, [{ ...cell, pageSize: 2 * MiB }]],
  [{ "hw:mem_page_size": "1GB" }, [{ ...cell, pageSize: GiB }]],
  [{ "hw:mem_page_size": "large" }, [{ ...cell, pageSize: "large" }]],
])("a flavor with %j has the cells %j", (extraSpecs, cells) => {
  const spec = { resources: { cpu: 5, memory: 8 * GiB }, berth: { extraSpecs } };
  expect(reservedVm({ metadata: { name: "r" }, spec }).cells).toEqual(cells);
});

test.each([
  ["", true],
  ["QEMU", true],
  ["ch", true],
  ["<or> QEMU <or> Xen", true],
  ["ironic", false],
])("the hypervisor type %j is supported: %s", (type, isSupported) => {
  expect(whyUnsupported({ "capabilities:hypervisor_type": type }) === undefined).toBe(isSupported);
});
