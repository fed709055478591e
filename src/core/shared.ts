/** Gives equal inputs one shared result. A fleet has few distinct ones, and they stay in cache. */
export function shared<Input, Output>(build: (input: Input) => Output): (input: Input) => Output {
  const built = new Map<string, Output>();
  return (input) => {
    const key = JSON.stringify(input);
    const output = built.get(key) ?? build(input);
    if (built.size >= 10_000) built.clear();
    built.set(key, output);
    return output;
  };
}

export const sharedSet = shared((items: readonly string[]): ReadonlySet<string> => new Set(items));
