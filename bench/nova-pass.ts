import {
  installOpenStack,
  python,
  pythonEnv,
  scripts,
} from "../test/lab/support/openstack-setup.ts";
import { cleanUp, launch } from "../test/support/berth.ts";
import { benchHost, extraSpecs } from "./fleet.ts";
import { cpuMsPerCall, median, printTable, repeated } from "./measure.ts";
import { novaCaller } from "./nova-route.ts";
import { startLoaded, vmsPerHost } from "./servers.ts";

const hostCount = 1000;
const rounds = 7;

/** The benchmark's host, as Nova's scheduler holds it. */
function hostState(index: number) {
  const { metadata, status } = benchHost(index, vmsPerHost);
  const number = (quantity: unknown) => Number.parseInt(`${quantity}`, 10);
  return {
    host: metadata.name,
    cpus: number(status.capacity.cpu),
    used_cpus: number(status.allocation.cpu),
    mib: number(status.capacity.memory) * 1024,
    used_mib: number(status.allocation.memory),
  };
}

/** Gives the CPU ms of one pass, with the plugin if it gets a `[berth]` section. */
function startNova() {
  const env = { ...pythonEnv, PYTHONPATH: `${pythonEnv.PYTHONPATH}:${scripts}` };
  const nova = launch(python, ["bench/nova_pass.py"], { env });
  const tell = (message: unknown) => nova.child.stdin.write(`${JSON.stringify(message)}\n`);
  tell({ hosts: Array.from({ length: hostCount }, (_, at) => hostState(at)), extraSpecs });
  let serial = 0;
  return async (berth?: object) => {
    tell({ serial: ++serial, passes: 10, berth });
    return Number((await nova.lineMatching(new RegExp(`^round ${serial} (.*)`)))[1]);
  };
}

export async function novaPass() {
  await installOpenStack();
  const pass = startNova();
  const berth = await startLoaded(hostCount);
  const call = novaCaller(berth.url, hostCount);
  // Refusing makes a failed call end the run, where a fallback would be timed unnoticed.
  const plugin = { url: berth.url, timeout: 30, on_failure: "refuse" };
  await Promise.all([repeated(2000, 1, call), pass()]);
  const taken: { nova: number; berth: number; plugin: number }[] = [];
  for (let round = 0; round < rounds; round++) {
    const nova = await pass();
    const { cpuMs } = await cpuMsPerCall(berth, 500, call);
    taken.push({ nova, berth: cpuMs, plugin: await pass(plugin) });
  }
  await cleanUp();
  printTable("Nova's filter and weigher pass (goal: at least 15 times Berth's whole request)", [
    {
      Hosts: hostCount,
      "Nova's pass, CPU ms": median(taken.map((it) => it.nova)),
      "Berth's request, CPU ms": median(taken.map((it) => it.berth)),
      Ratio: median(taken.map((it) => it.nova / it.berth)),
      "Nova's pass with the plugin, CPU ms": median(taken.map((it) => it.plugin)),
    },
  ]);
}
