export type MovePolicy = Readonly<{
  /** Why nothing may be written to the cloud, as the end of "waits for …". */
  ban: string | undefined;
  maxMoves: number;
  maxMovesPerHost: number;
  maxAttempts: number;
  /** For one migration, and for one spell of being unable to start. */
  deadlineMs: number;
  pollMs: number;
  /** How long a Descheduling is kept. */
  keepMs: number;
}>;

/** The short waits, in polls, so that one setting suits them all to a slow cloud or a quick one. */
export const polls = {
  /** A move that could not use its turn leaves it to others for this long. */
  rest: 5,
  /** Outlasts the two minutes for which Nova's scheduler sees a VM on the host that it has left. */
  refusedAgain: 75,
  /** A call that has left no trace after this long never arrived. */
  lostCall: 15,
  /** For the ledger to show a VM that has moved, and for an overdue migration to end. */
  patience: 60,
} as const;
