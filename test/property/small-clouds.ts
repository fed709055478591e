// Small clouds as plain numbers, with rules of their own: nothing here asks Berth what fits.
import { vmDomain } from "../../src/core/domains/vms/domain.ts";
import { readPlacementCall } from "../../src/core/domains/vms/placement-call.ts";
import { compilePipeline } from "../../src/core/engine/pipeline.ts";
import { aCloud } from "../support/cloud.ts";
import { aHypervisor } from "../support/resources.ts";

const shapes = [
  [1, 2],
  [2, 4],
  [2, 8],
  [3, 4],
  [4, 6],
  [4, 16],
  [6, 12],
  [8, 10],
];

const sum = (vms, resource) => vms.reduce((total, vm) => total + vm[resource], 0);
const onCell = (host, cell) => host.vms.filter((vm) => vm.cell === cell);

/** The ways in which the host can take the VM now: a cell, or undefined for none in particular. */
export function seatsFor(vm, host) {
  const hasRoom = (others, share) =>
    ["cpu", "gib"].every((it) => sum(others, it) + vm[it] <= host[it] * share);
  if (vm.zone !== host.zone || (vm.needsTrait && !host.hasTrait)) return [];
  if (vm.group && host.vms.some((other) => other.group === vm.group)) return [];
  if (!hasRoom(host.vms, 1)) return [];
  return vm.isBound ? [0, 1].filter((cell) => hasRoom(onCell(host, cell), 0.5)) : [undefined];
}

/** Hosts that are each filled to about `fullness()`. */
export function smallCloud(random, hostCount, fullness) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  let serial = 0;
  return Array.from({ length: hostCount }, (_, at) => {
    const [cpu, gib] = pick([
      [16, 48],
      [24, 64],
      [32, 64],
    ]);
    const zone = random() < 0.1 ? "az-b" : "az-a";
    const host = { name: `h${at}`, cpu, gib, zone, hasTrait: random() < 0.7, vms: [] };
    const share = fullness(at);
    const isFull = () => sum(host.vms, "cpu") >= share * cpu || sum(host.vms, "gib") >= share * gib;
    for (let tries = 0; tries < 12 && !isFull(); tries++) {
      const [cpu, gib] = pick(shapes);
      const group = random() < 0.25 ? pick(["g", "h"]) : undefined;
      const [needsTrait, isBound] = [random() < 0.15, random() < 0.25];
      const vm = { id: `vm${serial++}`, cpu, gib, zone, group, needsTrait, isBound };
      const seats = seatsFor(vm, host);
      if (seats.length > 0) host.vms.push({ ...vm, cell: pick(seats) });
    }
    return host;
  });
}

/** Tries every assignment of the VMs to hosts and cells. */
export function canAllGo(vms, targets) {
  const [vm, ...rest] = vms;
  if (!vm) return true;
  return targets.some((host) =>
    seatsFor(vm, host).some((cell) => {
      host.vms.push({ ...vm, cell });
      const works = canAllGo(rest, targets);
      host.vms.pop();
      return works;
    }),
  );
}

const amountsOf = ({ cpu, gib }, share = 1) => ({ cpu: cpu * share, memory: `${gib * share}Gi` });
const useOf = (vms) => amountsOf({ cpu: sum(vms, "cpu"), gib: sum(vms, "gib") });

const hypervisorOf = (host) =>
  aHypervisor(host.name, {
    ...amountsOf(host),
    zone: host.zone,
    status: {
      traits: host.hasTrait ? ["CUSTOM_A"] : ["CUSTOM_B"],
      allocation: useOf(host.vms),
      cells: [0, 1].map((cellID) => ({
        cellID,
        capacity: amountsOf(host, 0.5),
        allocation: useOf(onCell(host, cellID)),
      })),
      instances: host.vms.map((vm) => ({
        id: vm.id,
        resources: amountsOf(vm),
        berth: { cells: vm.isBound ? [{ cellID: vm.cell, resources: amountsOf(vm) }] : [] },
      })),
    },
  });

/** The same cloud as Berth sees it. */
export function inBerth(hosts, pipelineName) {
  const { board } = aCloud(hosts.map(hypervisorOf));
  const pipeline = compilePipeline(pipelineName, vmDomain.builtIns.get(pipelineName), vmDomain);
  const vms = hosts.flatMap((host) => host.vms);
  function movable(id, source) {
    const vm = vms.find((it) => it.id === id);
    const members = vms.filter((it) => it.group === vm.group).map((it) => it.id);
    const body = {
      ...{ id, resources: amountsOf(vm), zone: vm.zone, cells: vm.isBound ? 1 : undefined },
      requiredTraits: vm.needsTrait ? ["CUSTOM_A"] : [],
      group: vm.group && { id: vm.group, policy: "anti-affinity", members },
    };
    const { workload } = readPlacementCall(body, () => id).request;
    const moving = { ...workload, intent: "live_migration", source };
    return { workload: moving, source, pipeline, subject: "workload", unchecked: [] };
  }
  return { board: board(), movable };
}
