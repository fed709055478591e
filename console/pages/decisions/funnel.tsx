import type { ReactNode } from "react";
import type { Explanation } from "../../api/types.ts";
import { count, countOf, sentence } from "../../ui/format.ts";
import { Bar } from "../../ui/meter.tsx";
import { Card } from "../../ui/page.tsx";
import { Prospect } from "./findings.tsx";

/** The filters in their order, each with the hosts that it left and why it removed the others. */
export function Funnel({ explanation }: Readonly<{ explanation: Explanation }>) {
  const { candidates, accepted, steps, reasons } = explanation;
  const filters = steps.filter(({ role, state }) => role !== "weigher" && state !== "sandboxed");
  const rejections = reasons.filter(({ kind }) => kind !== "unchecked");
  const removing = new Set(rejections.map(({ step }) => step));
  const ordered = new Set([...filters.map(({ step }) => step), ...removing]);
  const idle = [...ordered].filter((step) => !removing.has(step));

  const stage = (key: string, name: ReactNode, left: number, own: typeof reasons = []) => (
    <li key={key}>
      <span className="funnel-name">{name}</span>
      <Bar parts={[["used", left]]} total={candidates} />
      <strong className="number">{count(left)}</strong>
      {own.length > 0 && (
        <ul className="findings">
          {own.map(({ kind, code, resource, hosts, example }) => (
            <li key={`${kind}/${code}/${resource}`}>
              <Prospect kind={kind} />
              <span className="muted">
                {sentence(
                  `${countOf(hosts, "host")} removed${hosts > 1 ? ". For example" : ""}: ${example}`,
                )}
              </span>
            </li>
          ))}
        </ul>
      )}
    </li>
  );

  let left = candidates;
  const stages = [...ordered].flatMap((step) => {
    const own = rejections.filter((it) => it.step === step);
    left -= own.reduce((sum, { hosts }) => sum + hosts, 0);
    return own.length > 0 ? stage(step, <code>{step}</code>, left, own) : [];
  });
  return (
    <Card
      title="Filters"
      lead={`${count(accepted)} of ${countOf(candidates, "host")} passed them all.`}
    >
      <ol className="funnel">
        {stage("", "Candidates", candidates)}
        {stages}
      </ol>
      {idle.length > 0 && <p className="muted">Removed no host: {idle.join(", ")}.</p>}
    </Card>
  );
}
