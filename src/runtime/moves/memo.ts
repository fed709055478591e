/** Reads each key once. Those who ask meanwhile share the read. */
export function memo<T>(): (key: string, read: () => Promise<T>) => Promise<T> {
  const reads = new Map<string, Promise<T>>();
  return (key, read) => {
    const known = reads.get(key) ?? read();
    reads.set(key, known);
    return known;
  };
}

export function once<T>(read: () => Promise<T>): () => Promise<T> {
  const known = memo<T>();
  return () => known("", read);
}
