import type { Cell, PlainHost, PlainVm, Scenario } from "./traces.ts";

export type Answer = Readonly<{ id: string; host: string | undefined; cells: readonly number[] }>;

type Machine = { free: { cpu: number; gib: number }[]; groups: Set<string>; vms: number };
type Resident = Readonly<{ vm: PlainVm; machine: Machine; cells: readonly number[] }>;

/**
 * Goes over a replay's answers with books of its own, and shares no code with the engine. It throws
 * unless every placement fitted and no host could have taken a refused VM. Gives the measures as
 * it counted them. Ends must fall on the steps at which VMs start.
 */
export function audit({ hosts, vms, untilRefused }: Scenario, answers: readonly Answer[]) {
  const machines = new Map(hosts.map((host) => [host.name, emptyMachine(host)]));
  const all = [...machines.values()];
  const leaving = new Map<number | undefined, Resident[]>();
  const hostsUsed: number[] = [];
  const endStep = () => hostsUsed.push(all.filter((machine) => machine.vms > 0).length);
  let now = vms[0].start ?? 0;
  let refused = 0;

  for (const [at, { id, host, cells }] of answers.entries()) {
    const vm = vms[at];
    if (vm?.id !== id) throw new Error(`${id} is answered out of turn`);
    if (untilRefused && refused > 0) throw new Error(`${id} was played after a refusal`);
    while (now < (vm.start ?? 0)) {
      endStep();
      now += stepSeconds;
      for (const resident of leaving.get(now) ?? []) move(resident, -1);
    }
    if (host === undefined) {
      const roomy = hosts.find(({ name }) => couldTake(machines.get(name) as Machine, vm));
      if (roomy) throw new Error(`${id} was refused, though it fits on ${roomy.name}`);
      refused++;
      continue;
    }
    const machine = machines.get(host);
    if (!machine || !takes(machine, vm, cells)) {
      throw new Error(`${id} does not fit on ${host}, cells ${cells}`);
    }
    const resident = { vm, machine, cells };
    move(resident, 1);
    if (!leaving.get(vm.end)?.push(resident)) leaving.set(vm.end, [resident]);
  }
  if (answers.length < vms.length && !(untilRefused && refused > 0)) {
    throw new Error(`${vms[answers.length].id} got no answer`);
  }
  endStep();
  const gibIn = (cells: readonly Cell[]) => cells.reduce((sum, { gib }) => sum + gib, 0);
  const freeShare = gibIn(all.flatMap((it) => it.free)) / gibIn(hosts.flatMap((it) => it.cells));
  return {
    placed: answers.length - refused,
    refused,
    meanHostsUsed: hostsUsed.reduce((a, b) => a + b) / hostsUsed.length,
    memoryAllocatedPct: 100 * (1 - freeShare),
  };
}

const stepSeconds = 300;

function emptyMachine({ cells }: PlainHost): Machine {
  return { free: cells.map((cell) => ({ ...cell })), groups: new Set(), vms: 0 };
}

const holds = (cell: Cell | undefined, vm: PlainVm) =>
  cell !== undefined && cell.cpu >= vm.cpu / vm.cells && cell.gib >= vm.gib / vm.cells;

const admits = ({ groups }: Machine, { apart }: PlainVm) => !apart || !groups.has(apart);

function couldTake(machine: Machine, vm: PlainVm): boolean {
  return admits(machine, vm) && machine.free.filter((cell) => holds(cell, vm)).length >= vm.cells;
}

function takes(machine: Machine, vm: PlainVm, cells: readonly number[]): boolean {
  const isWhole = cells.length === vm.cells && new Set(cells).size === vm.cells;
  return isWhole && admits(machine, vm) && cells.every((cell) => holds(machine.free[cell], vm));
}

function move({ vm, machine, cells }: Resident, direction: 1 | -1): void {
  machine.vms += direction;
  if (vm.apart) machine.groups[direction > 0 ? "add" : "delete"](vm.apart);
  for (const cell of cells) {
    machine.free[cell].cpu -= (direction * vm.cpu) / vm.cells;
    machine.free[cell].gib -= (direction * vm.gib) / vm.cells;
  }
}
