import { Command, InvalidArgumentError, Option } from "commander";
import { stringify as toYaml } from "yaml";
import { type Line, print } from "./terminal.ts";

export const exitCodes = { done: 0, refused: 1, usage: 2, unreachable: 3 } as const;

/** The command line itself is wrong. */
export class UsageError extends Error {}

/** Input with several faults, each told on a line of its own. */
export class Refusal extends Error {
  readonly faults: readonly string[];

  constructor(faults: readonly string[]) {
    super(faults.join("; "));
    this.faults = faults;
  }
}

export type OutputOptions = Readonly<{ output: "table" | "json" | "yaml" }>;

/** A command with examples in its help, and `-o`. */
export function newCommand(name: string, summary: string, ...examples: string[]): Command {
  const output = new Option("-o, --output <format>", "how to print the result")
    .choices(["table", "json", "yaml"])
    .default("table");
  return new Command(name)
    .description(summary)
    .addOption(output)
    .addHelpText("after", `\nExample:\n${examples.map((line) => `  ${line}`).join("\n")}`);
}

/** For an option that may be given several times. */
export const collect = (value: string, earlier: readonly string[] = []) => [...earlier, value];

export type Pair = readonly [key: string, value: string];

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

export function pairs(text: string, earlier: readonly Pair[] = []): Pair[] {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!key || value === undefined) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return [...earlier, [key, value]];
}

export function show(
  { output }: OutputOptions,
  result: unknown,
  forPeople: () => readonly Line[],
): void {
  if (output === "table") for (const line of forPeople()) print(line);
  else if (output === "json") process.stdout.write(`${JSON.stringify(result, null, 2)}\n`);
  // Kubernetes reads YAML 1.1, in which a bare `on` or `no` is a boolean.
  else process.stdout.write(toYaml(result, { version: "1.1", aliasDuplicateObjects: false }));
}
