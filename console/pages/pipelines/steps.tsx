import type { ShownStep } from "../../api/types.ts";
import { Badge } from "../../ui/badge.tsx";
import { sentence } from "../../ui/format.ts";
import { Notice } from "../../ui/states.tsx";

const roles = [
  ["filter", "Filters", "A host must pass every one."],
  ["weigher", "Weighers", "Each adds a share to a host's score, and the highest score wins."],
  ["detector", "Detectors", "Each finds workloads that should leave their hosts."],
] as const;

export function Steps({ steps }: Readonly<{ steps: readonly ShownStep[] }>) {
  return roles.map(([role, title, lead]) => {
    const own = steps.filter((it) => it.role === role);
    if (own.length === 0) return null;
    return (
      <div key={role} className="steps">
        <div>
          <h3>{title}</h3>
          <p className="muted">{lead}</p>
        </div>
        <ol>
          {own.map((step) => (
            <Step key={step.label} step={step} />
          ))}
        </ol>
      </div>
    );
  });
}

/** Summaries mark names with backticks. */
function withCode(text: string) {
  return Array.from(text.matchAll(/`([^`]+)`|[^`]+|`/g), ({ 0: whole, 1: name, index }) =>
    name ? <code key={index}>{name}</code> : whole,
  );
}

function Step({ step }: Readonly<{ step: ShownStep }>) {
  const { role, label, summary, multiplier = 1, params, sandboxed, problem } = step;
  return (
    <li>
      <div className="row">
        <code>{label}</code>
        {multiplier !== 1 && (
          <span className="tag">
            × {multiplier.toLocaleString("en", { maximumSignificantDigits: 6 })}
          </span>
        )}
        {sandboxed && <Badge tone="info">Sandboxed</Badge>}
      </div>
      {summary && <p className="muted">{withCode(summary)}</p>}
      {params !== undefined && <code className="muted">{JSON.stringify(params, null, 1)}</code>}
      {problem && (
        <Notice tone={role === "filter" ? "bad" : "warn"}>
          {role === "filter" ? "Broken" : "Left out"}: {sentence(problem)}
        </Notice>
      )}
    </li>
  );
}
