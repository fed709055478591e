/** The greatest count up to `most` that holds, given that `least` does. It tries `most` first. */
export function greatest(least: number, most: number, holds: (count: number) => boolean): number {
  if (most <= least) return least;
  if (holds(most)) return most;
  let [good, bad] = [least, most];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (holds(middle)) good = middle;
    else bad = middle;
  }
  return good;
}
