type Fraction = Readonly<{ numerator: bigint; denominator: bigint }>;

const quantityPattern =
  /^\+?(?=\.?\d)(\d{0,40})(?:\.(\d{0,40}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,2}))?$/;
const binarySuffixes = "KMGTPE";
const decimalPowers = new Map(
  Object.entries({ n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 }),
);

function toFraction(quantity: string | number): Fraction | undefined {
  const match = quantityPattern.exec(String(quantity));
  if (!match) return undefined;
  const [, whole = "", decimals = "", binary, decimal = "", exponent = "0"] = match;
  const power = (decimalPowers.get(decimal) ?? Number(exponent)) - decimals.length;
  const shift = binary ? 10 * (binarySuffixes.indexOf(binary) + 1) : 0;
  return {
    numerator: (BigInt(whole + decimals) << BigInt(shift)) * 10n ** BigInt(Math.max(power, 0)),
    denominator: 10n ** BigInt(Math.max(-power, 0)),
  };
}

// A fleet repeats a few sizes hundreds of thousands of times.
const parsed = new Map<string | number, number>();

/**
 * The whole units in a Kubernetes quantity such as `16Gi`, rounded up. Undefined for
 * anything else, for a negative amount, and for one too large to count exactly.
 */
export function parseQuantity(quantity: string | number): number | undefined {
  const known = parsed.get(quantity);
  if (known !== undefined) return known;
  const fraction = toFraction(quantity);
  if (!fraction) return undefined;
  const units = Number((fraction.numerator + fraction.denominator - 1n) / fraction.denominator);
  if (!Number.isSafeInteger(units)) return undefined;
  if (parsed.size >= 4096) parsed.clear();
  parsed.set(quantity, units);
  return units;
}

/** In `parts` of a unit, rounded up: 1000 for millicpu. What is too large to count is capped. */
export function scaledQuantity(quantity: string | number, parts: number): number | undefined {
  const fraction = toFraction(quantity);
  if (!fraction) return undefined;
  const { numerator, denominator } = fraction;
  const scaled = (numerator * BigInt(parts) + denominator - 1n) / denominator;
  return Math.min(Number(scaled), Number.MAX_SAFE_INTEGER);
}

/** `⌊amount × ratio⌋` in decimal arithmetic: in binary floats, 100 × 1.15 floors to 114. */
export function timesRatio(amount: number, ratio: number): number {
  const fraction = Number.isInteger(ratio) ? undefined : toFraction(ratio);
  if (!fraction) return Math.floor(amount * ratio);
  return Number((BigInt(amount) * fraction.numerator) / fraction.denominator);
}

export const KiB = 2 ** 10;
export const MiB = 2 ** 20;
export const GiB = 2 ** 30;

/** For people: `8Gi`, `1.5Ti`. Rounds to two decimals. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(Math.abs(bytes), 1)) / 10), 6);
  const value = Number((bytes / 1024 ** power).toFixed(2));
  return power === 0 ? `${value}` : `${value}${binarySuffixes[power - 1]}i`;
}

/** For resources: exact, in the largest binary unit that divides it. */
export function formatQuantity(bytes: number): string {
  let power = 0;
  while (bytes > 0 && power < binarySuffixes.length && bytes % 1024 ** (power + 1) === 0) power++;
  return power === 0 ? `${bytes}` : `${bytes / 1024 ** power}${binarySuffixes[power - 1]}i`;
}
