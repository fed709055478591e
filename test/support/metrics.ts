/** The samples in Prometheus' text format, each as `{ name, value, ...labels }`. */
export function samplesIn(text: string) {
  return text
    .split("\n")
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => {
      const [, name, labels = "", value] = /^(\w+)(?:\{(.*)\})? (\S+)$/s.exec(line);
      const pairs = [...labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/gs)].map(([, key, text]) => [
        key,
        text.replace(/\\(.)/g, (_, mark) => (mark === "n" ? "\n" : mark)),
      ]);
      return { name, value: Number(value), ...Object.fromEntries(pairs) };
    });
}

/** One metric's values, by the values of these labels joined with spaces. */
export function valuesOf(samples, name: string, ...labels: string[]) {
  const own = samples.filter((it) => it.name === name);
  return Object.fromEntries(
    own.map((it) => [labels.map((label) => it[label]).join(" "), it.value]),
  );
}
