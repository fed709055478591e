import type { Move } from "../../core/ledger/holds.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { type Metrics, secondsBuckets } from "../../runtime/metrics.ts";
import type { Outcome } from "./report.ts";

export type MoveMeter = ReturnType<typeof moveMeter>;

const durations = [5, 15, 30, 60, 120, 300, 600, 1800, 3600];

/** The first word of an owner: `maintenance`, `rebalance`, `remedy` or `descheduling`. */
const originOf = ({ owner }: Move) => owner.split("/")[0] ?? "";

export function moveMeter(metrics: Metrics, ledger: Pick<Ledger<unknown>, "moves">) {
  const help = "Moves of VMs that hold room.";
  metrics.gauge({ name: "moves_open", help, labels: ["state"] }, () => {
    const open = [...ledger.moves.values()].filter(({ subject }) => subject === "workload");
    const started = open.filter(({ startedAt }) => startedAt !== undefined).length;
    return [
      [{ state: "waiting" }, open.length - started],
      [{ state: "started" }, started],
    ];
  });
  const ended = metrics.counter({
    name: "moves_total",
    help: "Moves of VMs that have ended.",
    labels: ["origin", "outcome"],
  });
  const setbacks = metrics.counter({
    name: "move_attempts_failed_total",
    help: "Attempts after which the VM was still on its host.",
    labels: ["origin"],
  });
  const took = metrics.histogram(
    { name: "move_duration_seconds", help: "Of the attempts that succeeded.", labels: ["method"] },
    durations,
  );
  return {
    ended(move: Move, { phase }: Outcome, now: number): void {
      ended({ origin: originOf(move), outcome: phase.toLowerCase() });
      const { startedAt = now, progress: { call, landedAt = now } = {} } = move;
      if (call && phase === "Succeeded")
        took({ method: call.method }, (landedAt - startedAt) / 1000);
    },
    setBack: (move: Move) => setbacks({ origin: originOf(move) }),
  };
}

export type DetectorMeter = ReturnType<typeof detectorMeter>;

export function detectorMeter(metrics: Metrics) {
  const runs = metrics.histogram(
    {
      name: "detector_pipeline_run_duration_seconds",
      help: "Time for one round of the descheduler.",
      labels: ["error"],
    },
    secondsBuckets,
  );
  const detections = metrics.counter({
    name: "detections_total",
    help: "VMs that detectors found, in each round, by what became of them.",
    labels: ["pipeline", "fate"],
  });
  return {
    ran: (ms: number, hasFailed: boolean) => runs({ error: `${hasFailed}` }, ms / 1000),
    found: (pipeline: string, fate: string, count: number) => detections({ pipeline, fate }, count),
  };
}
