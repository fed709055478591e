export type Matching =
  /** For each guest, the place that it takes. */
  | Readonly<{ ok: true; places: readonly number[] }>
  /** These guests are more than the places that any of them can take. */
  | Readonly<{ ok: false; guests: readonly number[]; contested: ReadonlySet<number> }>;

/**
 * Gives each guest a place of its own, earlier places first. Augmenting paths find an answer
 * whenever one exists, in cubic time; trying orderings would take factorial time on like cells.
 */
export function match(
  guestCount: number,
  placeCount: number,
  allows: (guest: number, place: number) => boolean,
): Matching {
  const holders = new Map<number, number>();

  function seat(guest: number, tried: Set<number>): boolean {
    for (let place = 0; place < placeCount; place++) {
      if (holders.has(place) || !allows(guest, place)) continue;
      holders.set(place, guest);
      return true;
    }
    for (const [place, holder] of holders) {
      if (tried.has(place) || !allows(guest, place)) continue;
      tried.add(place);
      if (!seat(holder, tried)) continue;
      holders.set(place, guest);
      return true;
    }
    return false;
  }

  for (let guest = 0; guest < guestCount; guest++) {
    const contested = new Set<number>();
    if (seat(guest, contested)) continue;
    const rivals = [...holders].filter(([place]) => contested.has(place));
    return { ok: false, guests: [guest, ...rivals.map(([, holder]) => holder)], contested };
  }
  const places: number[] = [];
  for (const [place, guest] of holders) places[guest] = place;
  return { ok: true, places };
}
