import type { ReactNode } from "react";
import { Icon } from "./icon.tsx";

/** Each has a colour and an icon of its own, so that the colour is never needed. */
export type Tone = "good" | "bad" | "warn" | "wait" | "busy" | "closed" | "info";

export function Badge({ tone, children }: Readonly<{ tone: Tone; children: ReactNode }>) {
  return (
    <span className={`badge ${tone}`}>
      <Icon name={tone} />
      {children}
    </span>
  );
}

export function Tags({ items }: Readonly<{ items: readonly string[] }>) {
  return (
    <ul className="tags">
      {items.map((item) => (
        <li key={item} className="tag">
          {item}
        </li>
      ))}
    </ul>
  );
}
