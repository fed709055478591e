import { useSyncExternalStore } from "react";

const steps = [
  [86_400, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
] as const;

export function span(seconds: number): string {
  const [length, unit] = steps.find(([length]) => seconds >= length) ?? [1, "s"];
  return `${Math.floor(seconds / length)}\u00a0${unit}`;
}

// One clock for all, so that the times in a list agree with each other.
const listeners = new Set<() => void>();
let now = Date.now();
setInterval(() => {
  now = Date.now();
  if (!document.hidden) for (const listener of listeners) listener();
}, 1000);

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function inWords(time: string): string {
  const seconds = (now - Date.parse(time)) / 1000;
  if (Math.abs(seconds) < 5) return "just now";
  return seconds < 0 ? `in ${span(-seconds)}` : `${span(seconds)} ago`;
}

/** `3 min ago` or `in 2 d`, with the exact time under the pointer. */
export function Time({ of }: Readonly<{ of: string | null | undefined }>) {
  const words = useSyncExternalStore(subscribe, () => of && inWords(of));
  if (!of) return "–";
  return (
    <time dateTime={of} title={new Date(of).toLocaleString()}>
      {words}
    </time>
  );
}
