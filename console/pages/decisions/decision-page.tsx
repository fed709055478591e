import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/client.ts";
import type { Explained } from "../../api/types.ts";
import { to, useLastSegment } from "../../shell/address.ts";
import { sentence } from "../../ui/format.ts";
import { PipelineLink } from "../../ui/links.tsx";
import { Card, Facts, Page } from "../../ui/page.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { DecisionTable, OutcomeBadge } from "./decision-table.tsx";
import { Findings } from "./findings.tsx";
import { Funnel } from "./funnel.tsx";
import { BestHosts, Headline, NearestMisses } from "./reasoning.tsx";
import { Remedy } from "./remedy.tsx";
import { WhyNot } from "./why-not.tsx";
import { caveatsOf, describeClaim, describeWish } from "./wording.ts";

export function DecisionPage() {
  const id = useLastSegment();
  const query = useQuery({
    queryKey: ["decision", id],
    queryFn: ({ signal }) => call<Explained>(`/v1/decisions/${encodeURIComponent(id)}`, { signal }),
    // Nothing else of a decision ever changes.
    refetchInterval: ({ state }) =>
      state.data?.claimIsOpen || (state.error && !state.data) ? 5000 : false,
    refetchOnWindowFocus: false,
  });
  const decision = query.data;
  return (
    <Page
      title={decision?.workloadId ?? "Decision"}
      parent={["Decisions", to.decisions()]}
      badge={decision && <OutcomeBadge decision={decision} />}
      lead={
        decision && (
          <>
            {describeWish(decision.workload)} · <Time of={decision.time} />
          </>
        )
      }
    >
      <Loaded query={query}>{(decision) => <Decision decision={decision} />}</Loaded>
    </Page>
  );
}

type Props = Readonly<{ decision: Explained }>;

function Decision({ decision }: Props) {
  const { id, workloadId, domain, outcome, explanation, reconstruction, shadow, earlier, batch } =
    decision;
  const caveats = caveatsOf(decision);
  return (
    <>
      {reconstruction && <Notice tone="warn">{sentence(reconstruction.notice)}</Notice>}
      <Headline decision={decision} />
      <div className="split">
        <div className="stack wide">
          {shadow && (
            <Card
              title="The choice that stood"
              lead={`The ${shadow.source === "caller" ? "caller" : "other scheduler"} chose ${shadow.choice ?? "no host"}${shadow.verdict === "veto" ? ", which Berth would have vetoed" : ""}.`}
            >
              {shadow.findings.length > 0 && <Findings findings={shadow.findings} />}
            </Card>
          )}
          {domain === "nova" && outcome === "refused" && <Remedy id={id || workloadId} />}
          <Funnel explanation={explanation} />
          <BestHosts decision={decision} />
          <NearestMisses decision={decision} />
          <WhyNot id={id || workloadId} />
          {earlier.length > 0 && (
            <Card title="Earlier decisions for this workload">
              <DecisionTable label="Earlier decisions" rows={earlier.toReversed()} />
            </Card>
          )}
          {batch.length > 0 && (
            <Card title="Others of the same request">
              <DecisionTable label="Others of the same request" rows={batch} />
            </Card>
          )}
        </div>
        <div className="stack wide">
          <Request decision={decision} />
          {caveats.length > 0 && (
            <Card title="Notes">
              {caveats.map((it) => (
                <p key={it}>{it}</p>
              ))}
            </Card>
          )}
        </div>
      </div>
    </>
  );
}

function Request({ decision }: Props) {
  const { id, requestId, workloadId, intent, pipeline, domain, workload } = decision;
  const { project, zone, group } = workload;
  return (
    <Card title="Request">
      <Facts
        of={{
          Intent: intent.replaceAll("_", " "),
          Project: project,
          Zone: zone,
          Group: group && `${group.id} (${group.policy})`,
          Pipeline: <PipelineLink name={pipeline} domain={domain} />,
          Claim: describeClaim(decision),
          "Nova says": decision.reconstruction?.server.fault,
          "Request id": requestId && requestId !== workloadId && <code>{requestId}</code>,
          "Decision id": id && <code>{id}</code>,
        }}
      />
    </Card>
  );
}
