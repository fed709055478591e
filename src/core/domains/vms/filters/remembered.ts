import type { Verdict } from "../../../ledger/verdict.ts";

/** Judges each key once per request. A fleet has many hosts, but few zones and few like records. */
export function remembered<Key>(judge: (key: Key) => Verdict): (key: Key) => Verdict {
  const verdicts = new Map<Key, Verdict>();
  return (key) => {
    let verdict = verdicts.get(key);
    if (!verdict) {
      verdict = judge(key);
      verdicts.set(key, verdict);
    }
    return verdict;
  };
}
