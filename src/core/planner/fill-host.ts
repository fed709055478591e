import { Examiner } from "../engine/examiner.ts";
import type { Rule } from "../engine/rules.ts";
import type { HostOf, Terms } from "../engine/step.ts";
import { type Amounts, amountOf, largest, nothing, times } from "../ledger/amounts.ts";
import { hasPools } from "../ledger/cell-fit.ts";
import { type Fit, fitting } from "../ledger/fit.ts";
import type { Host } from "../ledger/host.ts";
import { supposing } from "../ledger/supposing.ts";
import type { Rejection, Unchecked } from "../ledger/verdict.ts";
import type { Workload } from "../ledger/workload.ts";
import { greatest } from "./bisect.ts";

export type Ruling<T extends Terms, Verdict> = readonly [Rule<T>, Verdict];

export type Filled<T extends Terms> = Readonly<{
  /** As it is today. */
  host: HostOf<T>;
  copies: number;
  /** The most that one copy takes. */
  charge: Amounts;
  /** What is free once it has them all. */
  left: Amounts;
  /** Why it takes no further one. Nothing if it stopped at the most that it was allowed. */
  stop: Ruling<T, Rejection> | undefined;
  caveats: readonly Ruling<T, Unchecked>[];
}>;

/**
 * Gives a host copies of a workload until the rules refuse one. Where the order in which cells
 * fill cannot change the count, it takes all the copies that are seated alike in one stride, and
 * asks the rules only about the last of them.
 */
export function hostFiller<T extends Terms>(workload: Workload, rules: readonly Rule<T>[]) {
  const examiner = new Examiner(rules);
  const fitOn = fitting(workload);

  function strideOn(host: HostOf<T>, fit: Fit, atMost: number): number {
    if (!isOrderless(workload, host)) return 1;
    const seats = fit.cells.map(({ id, charge }) =>
      timesWithin(charge, host.cells.find((cell) => cell.id === id)?.free ?? nothing),
    );
    const most = Math.min(atMost, timesWithin(fit.charge, host.free), ...seats);
    return greatest(1, most, (copies) => {
      const before = taking(host, fit, copies - 1);
      examiner.examine(before);
      if (examiner.rejection) return false;
      if (fit.cells.length === host.cells.length || fit.cells.length === 0) return true;
      const cells = before.cells.filter(({ id }) => fit.cells.some((seat) => seat.id === id));
      return fitOn({ ...before, cells }).kind === "fit";
    });
  }

  return (host: HostOf<T>, atMost: number): Filled<T> => {
    let [now, copies, charge] = [host, 0, nothing];
    let caveats: Filled<T>["caveats"] = [];
    for (;;) {
      examiner.examine(now);
      const { rule, rejection } = examiner;
      const fit = rejection || copies >= atMost ? undefined : fitOn(now);
      if (fit?.kind !== "fit") {
        const stop = rule && rejection && ([rule, rejection] as const);
        return { host, copies, charge, left: now.free, stop, caveats };
      }
      if (copies === 0) caveats = [...examiner.caveats];
      const stride = strideOn(now, fit, atMost - copies);
      now = taking(now, fit, stride);
      copies += stride;
      charge = copies === stride ? fit.charge : largest(charge, fit.charge);
    }
  };
}

/** How many times `part` goes into `whole`. */
export function timesWithin(part: Amounts, whole: Amounts): number {
  let count = Number.POSITIVE_INFINITY;
  for (const resource in part) {
    const amount = amountOf(part, resource);
    if (amount > 0 && resource in whole) {
      count = Math.min(count, Math.floor(amountOf(whole, resource) / amount));
    }
  }
  return Math.max(count, 0);
}

/** A choice of pools, or of some cells among more, makes each copy depend on those before it. */
function isOrderless({ cells: guests }: Workload, host: Host): boolean {
  const [first] = guests;
  if (!first) return true;
  const hasChoice = guests.length > 1 && guests.length < host.cells.length;
  const hasPages = hasPools(host) || host.cells.some(hasPools);
  return (
    !hasChoice &&
    guests.every(
      ({ pageSize, memoryBytes, sharedCpus, dedicatedCpus }) =>
        !(hasPages && (pageSize === "any" || pageSize === "large")) &&
        memoryBytes === first.memoryBytes &&
        sharedCpus === first.sharedCpus &&
        dedicatedCpus === first.dedicatedCpus,
    )
  );
}

function taking<Facts>(host: Host<Facts>, { charge, cells }: Fit, copies: number): Host<Facts> {
  const onCell = (id: number) => {
    const seat = cells.find((cell) => cell.id === id);
    return seat && times(seat.charge, copies);
  };
  return supposing(host, { total: times(charge, copies), onCell }, copies);
}
