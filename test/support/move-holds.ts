export const policy = {
  ...{ ban: undefined, maxMoves: 3, maxMovesPerHost: 2, maxAttempts: 3 },
  ...{ deadlineMs: 3_600_000, pollMs: 1000, keepMs: 86_400_000 },
};

const size = { cpu: 2, memory: 2 ** 32 };

/** The hold that takes `vm` from `a` to `b`. */
export const aMove = (fields = {}) => ({
  ...{ kind: "move", subject: "workload", workloadId: "vm", source: "a", host: "b" },
  ...{ requestId: "plan", owner: "owner", reason: "", after: [], madeAt: 0 },
  ...{ size, charge: size, cells: [], slots: [] },
  ...fields,
});
