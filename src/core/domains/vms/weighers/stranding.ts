import { amountOf, formatAmounts } from "../../../ledger/amounts.ts";
import { fitting } from "../../../ledger/fit.ts";
import { type Size, sizeOf } from "../../../ledger/scarcity/size-mix.ts";
import type { Scarcity, Supply } from "../../../ledger/scarcity/survey.ts";
import { countOf } from "../../../text.ts";
import { defineWeigher, type Vm, type VmHost } from "../vm.ts";

// Tuned on public traces, and the same for every fleet. See docs/performance.md.
const demandPower = 0.62;
const scarcityPower = 1.03;
const requestsPerRunningVm = 5;
/** Keeps the very last places of a size from outweighing everything else. */
const sparePlaces = 5;
const roomySlackCost = 0.35;
const skewCost = 0.45;
const youthCost = 0.2;
/** A host is half settled once its oldest VM has seen this many requests for each host. */
const settlingRequests = 6;

export const leastStranding = defineWeigher({
  name: "least_stranding",
  summary: "Prefers the host that loses the least of the room that is in demand and running out.",
  prepare(_, vm, { fleet, survivors, sizes, explainWith }) {
    const scarcity = fleet.scarcity();
    const { occupiedSince, requests } = scarcity;
    const taken = sizeOf(chargeOf(vm, survivors[0]), vm.cells.length);
    const worth = worthOfPlaces(scarcity);
    const lossOn = scarcity.appraiser(taken, worth);
    explainWith(dearestLoss(scarcity, taken, worth));

    const perCpu = 1 / (sizes.mostCpus || 1);
    const perByte = 1 / (sizes.mostBytes || 1);
    const vmSkew =
      amountOf(vm.resources, "cpu") * perCpu - amountOf(vm.resources, "memory") * perByte;
    // In a full fleet no host stays empty anyway, and a tight fit only leaves useless gaps.
    const slackCost = roomySlackCost * (1 - scarcity.fullness ** 3);
    const settling = settlingRequests * Math.max(scarcity.openHosts, 1);
    return (host) => {
      const cpu = host.freeCpuCount * perCpu;
      const memory = host.freeBytes * perByte;
      // What has run for long will run for long, so its host will not come empty in any case.
      const age = requests - occupiedSince(host);
      const cost =
        lossOn(host) +
        slackCost * (cpu + memory) +
        skewCost * (Math.abs(cpu - memory - vmSkew) - Math.abs(cpu - memory)) +
        youthCost * (settling / (settling + age));
      // Costs have no bound, and tanh would make all the large ones equal.
      return -cost / (1 + Math.abs(cost));
    };
  },
});

/** Which pool and which CPUs a guest takes is up to the host. One host stands for all. */
function chargeOf(vm: Vm, host: VmHost | undefined) {
  const fit = host && vm.cells.length > 0 ? fitting(vm)(host) : undefined;
  return fit?.kind === "fit" ? fit.charge : vm.resources;
}

/** A place is worth more as its size is asked for more, and as fewer are left for each host. */
function worthOfPlaces({ supplies, openHosts }: Scarcity): number[] {
  const demands = supplies.map(
    (it) => (it.asked + requestsPerRunningVm * it.running) ** demandPower,
  );
  const total = demands.reduce((sum, demand) => sum + demand, 0) || 1;
  return supplies.map(
    ({ places }, at) =>
      ((demands[at] ?? 0) / total) * (openHosts / (places + sparePlaces)) ** scarcityPower,
  );
}

function dearestLoss({ supplies, placesLost }: Scarcity, taken: Size, worth: readonly number[]) {
  const lostOn = placesLost(taken);
  const metrics: string[] = [];
  return (host: VmHost) => {
    const lost = lostOn(host);
    const costs = worth.map((each, at) => each * (lost[at] ?? 0));
    const at = costs.indexOf(Math.max(...costs));
    const [supply, value] = [supplies[at], lost[at]];
    if (!supply || !value) return [];
    metrics[at] ??= describe(supply);
    return [{ metric: metrics[at], value, ageSeconds: 0 }];
  };
}

function describe({ size, places }: Supply): string {
  const cells = size.cells > 0 ? ` on ${countOf(size.cells, "cell")}` : "";
  return `places lost, of ${places} for ${formatAmounts(size.amounts)}${cells}`;
}
