import { setTimeout as sleep } from "node:timers/promises";
import { LibvirtLink } from "../src/adapters/libvirt/link.ts";
import { statusOf } from "../src/features/discovery/status.ts";
import { surveyDaemon } from "../src/features/discovery/survey.ts";
import { startLibvirtHost } from "../test/lab/support/libvirt-host.ts";
import { prepareLibvirtLab } from "../test/lab/support/libvirt-packages.ts";
import { startAgent } from "../test/support/agent.ts";
import { cleanUp, launch, startBerth } from "../test/support/berth.ts";
import { aDomain } from "../test/support/libvirt-xml.ts";
import { median, printTable, probed, repeated, usageOf } from "./measure.ts";

/** About as much XML as a guest of Nova's has: 5 KB, once libvirt has filled it in. */
function benchDomain(serial: number) {
  const cell = serial % 2;
  const pins = [0, 1, 2, 3].map(
    (id) => `<vcpupin vcpu='${id}' cpuset='${cell ? "8-15" : "0-7"}'/>`,
  );
  const disks = [..."abcdefgh"].map(
    (letter) => `<disk type='file'><source file='/srv/instances/${serial}/disk-${letter}'/>
      <target dev='vd${letter}' bus='virtio'/><serial>${serial}-${letter}</serial></disk>`,
  );
  const ports = "<interface type='ethernet'><model type='virtio'/></interface>".repeat(4);
  return aDomain(serial, {
    vcpu: "<vcpu>4</vcpu>",
    more: `<cputune>${pins.join("")}</cputune>
      <numatune><memnode cellid='0' mode='strict' nodeset='${cell}'/></numatune>
      <cpu><numa><cell id='0' cpus='0-3' memory='1' unit='GiB'/></numa></cpu>`,
    devices: disks.join("") + ports,
  });
}

async function medianMs(job: () => Promise<unknown>) {
  await repeated(3, 1, job);
  return median((await repeated(9, 1, job)).latenciesMs);
}

async function bareNodeMb() {
  const script = "console.log('up'); setInterval(() => {}, 1000)";
  const bare = launch(process.execPath, ["-e", script], { env: probed });
  await bare.lineMatching(/^up/);
  return (await usageOf(bare)).rssMb;
}

export async function discovery() {
  await prepareLibvirtLab();
  const host = await startLibvirtHost([0, 1].map((id) => ({ id, cpus: 8, memoryMiB: 2 ** 19 })));
  const server = await startBerth();
  const floorMb = await bareNodeMb();
  const [passes, agents] = [[], []] as Record<string, string | number>[][];
  let defined = 0;
  let smallerMs: number | undefined;
  for (const count of [50, 500]) {
    await host.define(...Array.from({ length: count - defined }, () => benchDomain(++defined)));

    const link = new LibvirtLink({ socket: host.socket, uri: "qemu:///system" });
    const daemon = await link.daemon();
    const passMs = await medianMs(async () =>
      statusOf(await surveyDaemon(daemon), { reserved: {} }),
    );
    link.close();
    const dumps = Array.from({ length: count }, (_, at) => `dumpxml vm-${at + 1}`).join(";");
    const virshMs = await medianMs(() => host.virsh(`capabilities;domcapabilities;${dumps}`));
    passes.push({
      Domains: count,
      "Pass, ms": passMs,
      "One virsh that only prints the XML, ms": virshMs,
      "Times virsh": passMs / virshMs,
      "Times the row above": smallerMs ? passMs / smallerMs : "",
    });
    smallerMs = passMs;

    const agent = await startAgent(server, {
      socket: host.socket,
      name: `of-${count}`,
      env: probed,
    });
    async function shownMs(change: Promise<unknown>, instances: number) {
      await change;
      const start = performance.now();
      await agent.until((status) => status.numInstances === instances);
      return performance.now() - start;
    }
    const delaysMs: number[] = [];
    for (let round = 0; round < 10; round++) {
      delaysMs.push(await shownMs(host.create(aDomain(0)), count + 1));
      delaysMs.push(await shownMs(host.virsh("destroy", "vm-0"), count));
    }
    await sleep(5000);
    const { rssMb, peakMb } = await usageOf(agent);
    await agent.stop();
    agents.push({
      Domains: count,
      "A start or end shows in, median ms": median(delaysMs),
      "Slowest of 20, ms": Math.max(...delaysMs),
      "Idle RSS afterwards, MB": rssMb,
      "Peak, MB": peakMb,
      "Bare Node, MB": floorMb,
    });
  }
  printTable(
    "A pass over a real libvirtd (goal: at most 10 times the time for 500 as for 50)",
    passes,
  );
  printTable("The agent (goals: a change shows in 2 s; idle under 100 MB)", agents);
  await cleanUp();
}
