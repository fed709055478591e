import { diceFor } from "../../support/dice.ts";
import { CloudState } from "../../support/openstack-state.ts";
import { Checker } from "../checker/checker.ts";
import { Clock } from "../machine/clock.ts";
import { Network } from "../machine/network.ts";
import { Trace } from "../machine/trace.ts";
import { Berth } from "./berth.ts";
import { MemoryJournal } from "./memory-journal.ts";
import { MemoryStore } from "./memory-store.ts";
import { Nova } from "./nova.ts";
import { planFor } from "./plan.ts";

export type Violation = Readonly<{ rule: string; detail: string }>;

/** All the parts of one run. */
export class World {
  readonly clock = new Clock();
  readonly store = new MemoryStore();
  readonly journal = new MemoryJournal();
  readonly cloud = new CloudState();
  readonly dice;
  readonly plan;
  readonly trace;
  readonly network;
  readonly nova;
  readonly berth;
  readonly checker;
  /** The first one ends the run. */
  violation: Violation | undefined;

  constructor(seed: number, onLine: ((line: string) => void) | undefined) {
    this.dice = diceFor(seed);
    this.plan = planFor(this.dice);
    this.trace = new Trace(this.clock, onLine);
    this.network = new Network(this);
    this.nova = new Nova(this);
    this.berth = new Berth(this);
    this.checker = new Checker(this);
  }

  fail(rule: string, detail: string): void {
    if (!this.violation) this.trace.tell(() => `VIOLATION ${rule}: ${detail}`);
    this.violation ??= { rule, detail };
  }
}
