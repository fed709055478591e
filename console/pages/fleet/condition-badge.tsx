import type { HostSummary } from "../../api/types.ts";
import { Badge, type Tone } from "../../ui/badge.tsx";
import { type Condition, conditionOf } from "./survey.ts";

export const conditionNames: Readonly<Record<Condition, string>> = {
  open: "Open",
  closed: "Closed",
  stale: "Stale",
  unknown: "No figures",
  overfull: "Overfull",
};

const tones: Readonly<Record<Condition, Tone>> = {
  open: "good",
  closed: "closed",
  stale: "warn",
  unknown: "warn",
  overfull: "bad",
};

export function ConditionBadge({ host }: Readonly<{ host: HostSummary }>) {
  const condition = conditionOf(host);
  return <Badge tone={tones[condition]}>{conditionNames[condition]}</Badge>;
}
