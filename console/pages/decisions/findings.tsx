import type { Finding } from "../../api/types.ts";
import { Badge } from "../../ui/badge.tsx";
import { sentence } from "../../ui/format.ts";

export function Prospect({ kind }: Pick<Finding, "kind">) {
  if (kind === "unchecked") return <Badge tone="info">Not checked</Badge>;
  return kind === "never" ? <Badge tone="closed">Never</Badge> : <Badge tone="wait">Not now</Badge>;
}

export function Findings({ findings }: Readonly<{ findings: readonly Finding[] }>) {
  return (
    <ul className="findings">
      {findings.map(({ step, code, kind, text }) => (
        <li key={`${step}/${code}`} title={step}>
          <Prospect kind={kind} />
          <span>{sentence(text)}</span>
        </li>
      ))}
    </ul>
  );
}
