import { type Amounts, amountOf, mapAmounts, plus } from "../../core/ledger/amounts.ts";
import type { Claim } from "../../core/ledger/holds.ts";
import { formatQuantity } from "../../core/quantity.ts";
import { hypervisorKind, zoneLabel } from "../../core/resources/hypervisor.ts";
import type { Resource } from "../../core/resources/kind.ts";

export type HostModel = Readonly<{
  name: string;
  cellCount: number;
  /** The size of each cell. */
  cell: Amounts;
  cpuRatio: number;
  traits: readonly string[];
  allowedProjects?: readonly string[];
}>;

export type Guest = Pick<Claim, "workloadId" | "charge" | "cells">;

const written = (amounts: Amounts) =>
  Object.fromEntries(
    Object.entries(amounts).map(([resource, amount]) => [
      resource,
      resource.endsWith("cpu") || resource.endsWith("gpu") ? `${amount}` : formatQuantity(amount),
    ]),
  );

const sum = (parts: readonly Amounts[]) => parts.reduce(plus, { cpu: 0, memory: 0 });

/** A KVM host that exists only as figures, and reports them as an agent would. */
export class SimulatedHost {
  readonly name: string;
  readonly model: HostModel;
  readonly guests: Guest[] = [];
  maintenance: "manual" | undefined;
  readonly zone: string;

  constructor(name: string, zone: string, model: HostModel) {
    this.name = name;
    this.model = model;
    this.zone = zone;
  }

  evict(vm: string): void {
    this.guests.splice(
      this.guests.findIndex((it) => it.workloadId === vm),
      1,
    );
  }

  usedOn(cellId: number): Amounts {
    const seats = this.guests.flatMap((guest) => guest.cells).filter(({ id }) => id === cellId);
    return sum(seats.map((seat) => seat.charge));
  }

  /** Whether a cell stays within this share of its CPUs and ordinary memory. */
  hasRoom(cellId: number, size: Amounts, share: number): boolean {
    const { cell, cpuRatio } = this.model;
    const after = plus(this.usedOn(cellId), size);
    const ordinary = amountOf(cell, "memory") - amountOf(cell, "hugepages-1Gi");
    return (
      amountOf(after, "memory") <= ordinary * share &&
      amountOf(after, "cpu") <= amountOf(cell, "cpu") * cpuRatio * share
    );
  }

  /** Its VMs keep half of their CPUs busy. */
  get cpuBusyPct(): number {
    const vcpus = amountOf(sum(this.guests.map((guest) => guest.charge)), "cpu");
    return Math.min(100, (50 * vcpus) / (amountOf(this.model.cell, "cpu") * this.model.cellCount));
  }

  get resource(): Resource {
    const { cpuRatio, allowedProjects, name: model } = this.model;
    const labels = { [zoneLabel]: this.zone, "example.com/model": model };
    return {
      apiVersion: hypervisorKind.apiVersion,
      kind: hypervisorKind.kind,
      metadata: { name: this.name, labels },
      spec: { overcommit: { cpu: cpuRatio }, allowedProjects, maintenance: this.maintenance },
      status: this.status,
    };
  }

  get status() {
    const { cell, cellCount, traits } = this.model;
    return {
      capacity: written(mapAmounts(cell, (amount) => amount * cellCount)),
      allocation: written(sum(this.guests.map((guest) => guest.charge))),
      cells: Array.from({ length: cellCount }, (_, cellID) => ({
        cellID,
        capacity: written(cell),
        allocation: written(this.usedOn(cellID)),
      })),
      instances: this.guests.map(({ workloadId, charge, cells }) => ({
        id: workloadId,
        active: true,
        resources: written(charge),
        berth: { cells: cells.map((it) => ({ cellID: it.id, resources: written(it.charge) })) },
      })),
      numInstances: this.guests.length,
      traits,
      capabilities: { cpuArch: "x86_64" },
      domainCapabilities: { hypervisorType: "kvm" },
      conditions: [{ type: "Ready", status: "True", reason: "Simulated" }],
    };
  }
}
