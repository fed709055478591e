/** What Berth takes at most. Anything beyond gets a quick refusal that names the limit. */
export const limits = {
  requestBytes: 32 * 2 ** 20,
  resourceBytes: 3 * 2 ** 20,
  /** The series and samples of one Datasource. */
  sampleBytes: 256 * 2 ** 20,
  hosts: 100_000,
  guestCells: 64,
  nestingDepth: 64,
  yamlAliases: 10_000,
  waitingRequests: 2048,
  waitingBytes: 2 ** 30,
} as const;
