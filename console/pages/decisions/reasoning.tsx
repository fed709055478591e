import type { ReactNode } from "react";
import type { Explained } from "../../api/types.ts";
import { HostLink } from "../../ui/links.tsx";
import { Card } from "../../ui/page.tsx";
import { Notice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Findings } from "./findings.tsx";
import { Ranking } from "./ranking.tsx";
import { describeLead, whyRefused } from "./wording.ts";

type Props = Readonly<{ decision: Explained }>;

export function Headline({ decision, children }: Props & Readonly<{ children?: ReactNode }>) {
  const { host, domain, mode, shadow, explanation } = decision;
  const isReal = mode !== "preview" && !shadow;
  const verb = isReal ? "Placed on" : "Berth would place it on";
  return (
    <Notice tone={host ? (isReal ? "good" : "info") : "bad"} role="status">
      <strong>
        {host ? (
          <>
            {verb} <HostLink name={host} domain={domain} />.
          </>
        ) : (
          whyRefused(explanation)
        )}
      </strong>{" "}
      {children}
    </Notice>
  );
}

export function BestHosts({ decision: { explanation, domain } }: Props) {
  const hosts = explanation.best.map((host, at) => ({ ...host, rank: at + 1 }));
  if (hosts.length === 0) return null;
  return (
    <Card
      title="Best hosts"
      lead={["Each weigher adds its share to the score.", ...describeLead(explanation)].join(" ")}
    >
      <Ranking label="Best hosts" hosts={hosts} domain={domain} />
    </Card>
  );
}

export function NearestMisses({ decision: { explanation, domain } }: Props) {
  const { misses } = explanation;
  const columns: Column<(typeof misses)[number]>[] = [
    { title: "Host", cell: ({ host }) => <HostLink name={host} domain={domain} /> },
    { title: "Why not", kind: "text", cell: ({ findings }) => <Findings findings={findings} /> },
  ];
  if (misses.length === 0) return null;
  return (
    <Card title="Nearest misses" lead="The removed hosts that lacked the least.">
      <Table
        label="Nearest misses"
        columns={columns}
        rows={misses}
        keyOf={(it) => it.host}
        limit={5}
      />
    </Card>
  );
}
