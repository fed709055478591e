import { type Amounts, amountOf, mapAmounts, minus, within } from "../../core/ledger/amounts.ts";
import type { Reservation } from "../../core/resources/reservation.ts";
import type { Commitment } from "./commitments.ts";
import type { Flavor } from "./flavors.ts";
import type { Stray } from "./occupancy.ts";

/** One reservation as it ought to be. */
export type Piece = Readonly<{
  /** The one that it is already, if any. */
  existing?: Reservation | undefined;
  size: Amounts;
  vacant: Amounts;
  isPlaced: boolean;
  flavor?: Flavor | undefined;
  /** Set if it is to go where a VM of its owner runs. */
  wraps?: Stray | undefined;
}>;

const bytesOf = (amounts: Amounts) => amountOf(amounts, "memory");
const isEmpty = ({ size, vacant }: Piece) => bytesOf(vacant) >= bytesOf(size);
const fresh = (size: Amounts, flavor?: Flavor): Piece => ({
  size,
  vacant: size,
  isPlaced: false,
  flavor,
});

/**
 * Cuts a commitment into reservations that add up to exactly its amount, keeping what it can of
 * those it has. A VM that runs outside them gets one around it, out of the part that is not in
 * use. So only the rest is held, and the VM's room is held again from the moment that it goes.
 */
export function cut(commitment: Commitment, has: readonly Piece[], strays: readonly Stray[]) {
  // What costs least to give up comes last.
  const pieces = has.toSorted(
    (a, b) => Number(isEmpty(a)) - Number(isEmpty(b)) || Number(b.isPlaced) - Number(a.isPlaced),
  );
  if (commitment.kind === "bare") {
    const { size } = commitment;
    return Object.values(size).some(Boolean) ? [{ ...pieces[0], ...fresh(size) }] : [];
  }
  if (commitment.kind === "group") return cutGroup(commitment, pieces, strays);
  const { count, flavor } = commitment;
  const waiting = strays.filter((stray) => stray.isWhole);
  return Array.from({ length: count }, (_, at) => pieces[at] ?? fresh(flavor.size))
    .reverse()
    .map((piece): Piece => {
      const wraps = isEmpty(piece) ? waiting.shift() : undefined;
      return { ...piece, size: flavor.size, flavor, wraps };
    })
    .reverse();
}

/** A part of `size` in proportion, with exactly so much memory. */
function scaled(size: Amounts, bytes: number): Amounts {
  const share = bytes / bytesOf(size);
  return { ...mapAmounts(size, (amount) => Math.floor(amount * share)), memory: bytes };
}

function cutGroup(
  { bytes, flavors }: Extract<Commitment, { kind: "group" }>,
  pieces: Piece[],
  strays: readonly Stray[],
): Piece[] {
  /** Takes up to so much off the pieces, from the last one on, and says how much it got. */
  function shrink(wanted: number, from: "vacant" | "size"): number {
    let got = 0;
    for (let at = pieces.length - 1; at >= 0 && got < wanted; at--) {
      const piece = pieces[at];
      if (!piece || bytesOf(piece[from]) === 0) continue;
      const part = scaled(piece[from], Math.min(wanted - got, bytesOf(piece[from])));
      const vacant = minus(piece.vacant, within(piece.vacant, part));
      pieces[at] = { ...piece, size: minus(piece.size, part), vacant };
      got += bytesOf(part);
    }
    return got;
  }
  const flavorFor = (limit: number) =>
    flavors.find(({ size }) => bytesOf(size) <= limit) ?? flavors.at(-1);

  let uncut = bytes - pieces.reduce((sum, { size }) => sum + bytesOf(size), 0);
  for (const from of ["vacant", "size"] as const) uncut += shrink(-uncut, from);

  const added: Piece[] = [];
  for (const stray of strays) {
    const spare = Math.min(uncut, bytesOf(stray.rest));
    const got = spare + shrink(bytesOf(stray.rest) - spare, "vacant");
    if (got === 0) break;
    uncut -= spare;
    const size = scaled({ cpu: amountOf(stray.rest, "cpu"), memory: bytesOf(stray.rest) }, got);
    added.push({ ...fresh(size, flavorFor(got)), wraps: stray });
  }
  for (let flavor = flavorFor(uncut); flavor && uncut > 0; flavor = flavorFor(uncut)) {
    const memory = Math.min(bytesOf(flavor.size), uncut);
    added.push(fresh({ ...flavor.size, memory }, flavor));
    uncut -= memory;
  }
  return [...pieces.filter(({ size }) => bytesOf(size) > 0), ...added];
}
