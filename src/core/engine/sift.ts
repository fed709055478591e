import { CandidateList, type Candidates } from "./candidates.ts";
import { Examiner } from "./examiner.ts";
import { explainedHosts } from "./explanation.ts";
import { blockLength, prefetch } from "./prefetch.ts";
import { Shortlist } from "./rank.ts";
import type { Rule } from "./rules.ts";
import { SizeRange } from "./size-range.ts";
import type { HostOf, Terms } from "./step.ts";
import { type RefusalList, Tally } from "./tally.ts";

export type Sifted<T extends Terms> = Readonly<{
  survivors: Candidates<T["facts"]>;
  /** How many of the survivors are not live. */
  blindCount: number;
  sizes: SizeRange;
  tally: Tally<T>;
  nearestMisses: readonly HostOf<T>[];
}>;

export function sift<T extends Terms>(
  rules: readonly Rule<T>[],
  { hosts, weights }: Candidates<T["facts"]>,
  refusals?: RefusalList<T>,
): Sifted<T> {
  const examiner = new Examiner(rules);
  const survivors = new CandidateList<T["facts"]>(hosts.length);
  const tally = new Tally<T>();
  const misses = new Shortlist<{ host: HostOf<T>; distance: number }>(
    explainedHosts,
    (a, b) => a.distance - b.distance,
  );
  let missBar = Number.POSITIVE_INFINITY;
  let blindCount = 0;
  const sizes = new SizeRange();

  for (let index = 0; index < hosts.length; index++) {
    if (index % blockLength === 0) prefetch(hosts, index);
    const host = hosts[index];
    if (!host) continue;
    examiner.examine(host);
    const { rule, rejection, caveats } = examiner;
    if (rule && rejection) {
      tally.add(rule, rejection);
      refusals?.add(host.name, rule, rejection);
      if (examiner.distance >= missBar) continue;
      misses.offer({ host, distance: examiner.distance });
      missBar = misses.bar?.distance ?? missBar;
      continue;
    }
    survivors.add(host, weights[index] ?? 0);
    const isLive = host.state === "live";
    if (isLive) sizes.add(host);
    else blindCount++;
    if (caveats.length === 0) continue;
    // Every rule says the same about a host without figures.
    for (const [by, caveat] of isLive ? caveats : caveats.slice(0, 1)) tally.add(by, caveat);
  }
  const nearestMisses = misses.items.map(({ host }) => host);
  return { survivors: survivors.done(), blindCount, sizes, tally, nearestMisses };
}
