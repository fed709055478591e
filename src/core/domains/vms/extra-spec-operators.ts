type Test = (value: string, operands: readonly string[]) => boolean;

const toNumber = (text: string) => (text.trim() === "" ? Number.NaN : Number(text));

const numeric =
  (compare: (value: number, operand: number) => boolean): Test =>
  (value, [operand = ""]) => {
    const [a, b] = [toNumber(value), toNumber(operand)];
    return !Number.isNaN(a) && !Number.isNaN(b) && compare(a, b);
  };

const textual =
  (compare: (value: string, operand: string) => boolean): Test =>
  (value, [operand = ""]) =>
    compare(value, operand);

const operators = new Map<string, Test>([
  ["=", numeric((a, b) => a >= b)],
  ["==", numeric((a, b) => a === b)],
  ["!=", numeric((a, b) => a !== b)],
  [">=", numeric((a, b) => a >= b)],
  ["<=", numeric((a, b) => a <= b)],
  ["s==", textual((a, b) => a === b)],
  ["s!=", textual((a, b) => a !== b)],
  ["s<", textual((a, b) => a < b)],
  ["s<=", textual((a, b) => a <= b)],
  ["s>", textual((a, b) => a > b)],
  ["s>=", textual((a, b) => a >= b)],
  ["<in>", textual((a, b) => a.includes(b))],
  ["<all-in>", (value, operands) => operands.every((word) => value.includes(word))],
  ["<or>", (value, operands) => operands.some((word, at) => at % 2 === 0 && word === value)],
]);

/** Reads a requirement in Nova's extra-spec syntax, such as `>= 7000000` or `<or> a <or> b`. */
export function requirementTest(requirement: string): (value: string) => boolean {
  const [first = "", ...operands] = requirement.trim().split(/\s+/);
  const operator = operators.get(first);
  if (!operator) return (value) => value === requirement;
  return (value) => operands.length > 0 && operator(value, operands);
}
