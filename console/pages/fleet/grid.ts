/** Square tiles in rows. `pitch` is from one to the next, and `side` is without the gap. */
export type Grid = Readonly<{ columns: number; pitch: number; side: number }>;

const pitches = { least: 9, most: 38 };

/** Tiles that fill the width, and are small enough for the largest zone to be about square. */
export function gridFor(width: number, tileCount: number): Grid {
  const square = width / Math.sqrt(tileCount);
  const wanted = Math.max(pitches.least, Math.min(square, pitches.most));
  const gap = wanted < 14 ? 1 : wanted < 24 ? 2 : 4;
  const columns = Math.max(1, Math.round(width / wanted));
  const pitch = (width + gap) / columns;
  return { columns, pitch, side: Math.floor(pitch - gap) };
}

export function indexAt({ columns, pitch }: Grid, x: number, y: number): number {
  const column = Math.max(0, Math.min(Math.floor(x / pitch), columns - 1));
  return Math.floor(y / pitch) * columns + column;
}

/** Where a key leads from a tile, or nothing if it is not one that moves. */
export function indexAfter(key: string, from: number, { columns }: Grid, tileCount: number) {
  const steps = new Map([
    ["ArrowLeft", -1],
    ["ArrowRight", 1],
    ["ArrowUp", from < columns ? 0 : -columns],
    ["ArrowDown", columns],
    ["PageUp", -10 * columns],
    ["PageDown", 10 * columns],
    ["Home", -tileCount],
    ["End", tileCount],
  ]);
  const step = steps.get(key);
  return step === undefined ? undefined : Math.max(0, Math.min(from + step, tileCount - 1));
}
