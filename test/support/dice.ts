import { seeded } from "../../src/core/random.ts";

export function diceFor(seed: number) {
  const random = seeded(seed);
  const between = (least: number, most: number) =>
    least + Math.floor(random() * (most - least + 1));
  const chance = (share: number) => random() < share;
  const shuffled = <T>(items: readonly T[]) =>
    items
      .map((item) => ({ item, lot: random() }))
      .sort((a, b) => a.lot - b.lot)
      .map(({ item }) => item);
  return {
    between,
    chance,
    shuffled,
    pick: <T>(...items: T[]) => items[between(0, items.length - 1)],
    maybe: <T>(share: number, item: T) => (chance(share) ? item : undefined),
    /** At least one of the items. */
    some: <T>(items: readonly T[], most = 2) => shuffled(items).slice(0, between(1, most)),
    times: <T>(least: number, most: number, make: (index: number) => T) =>
      Array.from({ length: between(least, most) }, (_, index) => make(index)),
  };
}

export type Dice = ReturnType<typeof diceFor>;
