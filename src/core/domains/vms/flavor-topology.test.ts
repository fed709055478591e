import { expect, test } from "vitest";
import { cellsOf } from "./flavor-topology.ts";

const of = (extra_specs) => cellsOf({ vcpus: 4, ram: 4096, extra_specs });
const cell = (cpuset, pcpuset, memory, pagesize) => ({ cpuset, pcpuset, memory, pagesize });
const all = [0, 1, 2, 3];
const listed = {
  "hw:numa_cpus.0": "^1-2,0-3",
  "hw:numa_cpus.1": "1,2",
  "hw:numa_mem.0": "1024",
  "hw:numa_mem.1": "3072",
};
const two = { "hw:numa_nodes": "2" };

test.each([
  [{ "hw:cpu_policy": "shared" }, []],
  [listed, []],
  [
    { ...two, "hw:mem_page_size": "large", "hw:cpu_policy": "dedicated" },
    [cell([], [0, 1], 2048, -2), cell([], [2, 3], 2048, -2)],
  ],
  [{ ...two, ...listed }, [cell([0, 3], [], 1024), cell([1, 2], [], 3072)]],
  [{ "hw:mem_page_size": "2MB" }, [cell(all, [], 4096, 2048)]],
  [{ "hw:mem_page_size": "1GB" }, [cell(all, [], 4096, 1_048_576)]],
  [{ "hw:mem_page_size": "2048" }, [cell(all, [], 4096, 2048)]],
  [{ "hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": "^0" }, [cell([0], [1, 2, 3], 4096)]],
  [{ "hw:cpu_policy": "mixed", "hw:cpu_realtime_mask": "2-3" }, [cell([0, 1], [2, 3], 4096)]],
  [{ "resources:PCPU": "4" }, [cell([], all, 4096)]],
  [{ "hw:pmem": "4GB" }, [cell(all, [], 4096)]],
])("%j", (specs, cells) => {
  expect(of(specs)).toEqual(cells);
});

test.each([
  [{ "hw:numa_nodes": "3" }, "do not divide"],
  [{ "hw:numa_nodes": "0" }, "hw:numa_nodes"],
  [{ "hw:mem_page_size": "2M" }, "hw:mem_page_size"],
  [{ "hw:cpu_policy": "mixed" }, "no mask"],
  [{ ...two, "hw:numa_cpus.0": "0-3" }, "needs both"],
  [{ ...two, ...listed, "hw:numa_cpus.1": "0-1" }, "each vCPU once"],
  [{ ...two, ...listed, "hw:numa_cpus.1": "1-99999999999" }, "no set of its vCPUs"],
  [{ ...two, ...listed, "hw:numa_mem.1": "1" }, "does not add up"],
])("%j settles nothing", (specs, why) => {
  expect(() => of(specs)).toThrow(why);
});
