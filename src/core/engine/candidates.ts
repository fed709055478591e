import { chargeHost, outsider } from "../ledger/charge.ts";
import type { Fleet } from "../ledger/fleet.ts";
import { type Host, hostRecord, unknownHostReport } from "../ledger/host.ts";
import type { Offer } from "./request.ts";
import { scratch } from "./scratch.ts";

/** Hosts, each with the caller's weight at the same index. Their order breaks the last ties. */
export type Candidates<Facts> = Readonly<{ hosts: readonly Host<Facts>[]; weights: Float64Array }>;

export function gatherCandidates<Facts>(
  fleet: Fleet<Facts>,
  offer: Offer | undefined,
  blankFacts: Facts,
): Candidates<Facts> {
  if (!offer) return { hosts: fleet.hosts, weights: scratch.column(fleet.hosts.length).fill(0) };
  const stranger = chargeHost(unknownHostReport("", blankFacts), [], [], outsider);
  const weights = scratch.column(offer.names.length);
  weights.set(offer.weights);
  const { names } = offer;
  const indexes = offer.indexesIn?.(fleet) ?? names.map((name) => fleet.indexOf(name) ?? -1);
  const hosts = new Array<Host<Facts>>(names.length);
  for (let at = 0; at < hosts.length; at++) {
    const index = indexes[at] ?? -1;
    const known = index < 0 ? undefined : fleet.hosts[index];
    hosts[at] = known === undefined ? hostRecord(stranger, stranger, names[at]) : known;
  }
  return { hosts, weights };
}

/** Collects candidates one at a time. */
export class CandidateList<Facts> {
  readonly #hosts: Host<Facts>[];
  readonly #weights: Float64Array;
  #length = 0;

  constructor(atMost: number) {
    this.#hosts = new Array(atMost);
    this.#weights = scratch.column(atMost);
  }

  add(host: Host<Facts>, weight: number): void {
    this.#weights[this.#length] = weight;
    this.#hosts[this.#length++] = host;
  }

  done(): Candidates<Facts> {
    this.#hosts.length = this.#length;
    return { hosts: this.#hosts, weights: this.#weights.subarray(0, this.#length) };
  }
}
