import { parseSwitch, switches } from "./kubelet/flags.ts";

/** A flag's name, with its dashes, and a value. */
export type Wanted = readonly [name: string, value: string];

/** The flags among a command's arguments, in order. A boolean never takes the next word. */
export function flagsIn(args: readonly string[]): Wanted[] {
  return args.flatMap((word, at): Wanted[] => {
    if (!isFlag(word)) return [];
    const sign = word.indexOf("=");
    if (sign >= 0) return [[word.slice(0, sign), word.slice(sign + 1)]];
    const next = args[at + 1] ?? "--";
    return [[word, switches.has(word) || isFlag(next) ? "true" : next]];
  });
}

const isFlag = (word: string) => word.startsWith("--");

/** The last mention of a flag counts, and a boolean that has none has its default. */
export function hasValue(args: readonly string[], [name, wanted]: Wanted): boolean {
  const given = new Map(flagsIn(args)).get(name);
  if (!switches.has(name)) return given === wanted;
  return (given === undefined ? switches.get(name) : parseSwitch(given)) === parseSwitch(wanted);
}
