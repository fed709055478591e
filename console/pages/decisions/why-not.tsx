import { useQuery } from "@tanstack/react-query";
import { once } from "../../api/cache.ts";
import { call } from "../../api/client.ts";
import type { Explained } from "../../api/types.ts";
import { amendQuery, useQueryOfPage } from "../../shell/address.ts";
import { useDraft } from "../../ui/draft.ts";
import { Field, Form } from "../../ui/fields.tsx";
import { HostLink } from "../../ui/links.tsx";
import { Card } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Findings } from "./findings.tsx";
import { Ranking } from "./ranking.tsx";

export function WhyNot({ id }: Readonly<{ id: string }>) {
  const { host } = useQueryOfPage();
  const [draft, setDraft] = useDraft(host ?? "");
  const answer = useQuery({
    ...once,
    queryKey: ["why-not", id, host],
    queryFn: ({ signal }) =>
      call<Explained>(`/v1/decisions/${encodeURIComponent(id)}`, { query: { host }, signal }),
    enabled: Boolean(host),
  });
  return (
    <Card title="Why not this host?">
      <Form className="inline-form" onSubmit={() => amendQuery({ host: draft.trim() })}>
        <Field label="Host" required value={draft} onChange={setDraft} />
        <button type="submit" className="button">
          Ask
        </button>
      </Form>
      {host && (
        <div className="stack" aria-live="polite">
          <Loaded query={answer}>{(decision) => <Verdict decision={decision} />}</Loaded>
        </div>
      )}
    </Card>
  );
}

function Verdict({
  decision: { hostVerdict, explanation, domain },
}: Readonly<{ decision: Explained }>) {
  if (!hostVerdict) return null;
  const { name, basis, accepted, rank = 1, scored, findings } = hostVerdict;
  const [winner] = explanation.best;
  const fate = accepted ? "accepted" : "removed";
  const standing = rank === 1 ? "came first" : `came in place ${rank}`;
  // A score means something only beside the one that beat it.
  const rivals = winner && rank > 1 ? [{ ...winner, rank: 1 }] : [];
  return (
    <>
      <p>
        <HostLink name={name} domain={domain} />{" "}
        {basis === "today"
          ? `would be ${fate} today. The journal does not keep this host, so it was judged on today's fleet.`
          : `was ${fate}${accepted ? `, and ${standing}` : ""}.`}
      </p>
      {findings.length > 0 && <Findings findings={findings} />}
      {scored && (
        <Ranking
          label="Beside the first host"
          hosts={[...rivals, { ...scored, rank }]}
          domain={domain}
        />
      )}
    </>
  );
}
