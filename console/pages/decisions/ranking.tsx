import type { RankedHost, SchedulingDomain } from "../../api/types.ts";
import { HostLink } from "../../ui/links.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { span } from "../../ui/time.tsx";
import { figure } from "./wording.ts";

export type Ranked = RankedHost & Readonly<{ rank: number }>;

type Props = Readonly<{ label: string; hosts: readonly Ranked[]; domain: SchedulingDomain }>;

const shareOf = ({ shares }: RankedHost, step: string) => shares.find((it) => it.step === step);

/** The weighers that give any of these hosts something, each with its share of the score. */
export function Ranking({ label, hosts, domain }: Props) {
  const terms = (hosts[0]?.shares ?? []).filter(({ step }) =>
    hosts.some((it) => shareOf(it, step)?.share),
  );
  const largest = Math.max(
    ...hosts.flatMap(({ shares }) => shares.map((it) => Math.abs(it.share))),
  );
  const columns: Column<Ranked>[] = [
    {
      title: "Host",
      cell: ({ host, rank }) => (
        <>
          <span className="rank">{rank}</span>
          <HostLink name={host} domain={domain} />
        </>
      ),
    },
    {
      title: "Score",
      cell: ({ score }) => (score === undefined ? "No figures" : <strong>{figure(score)}</strong>),
    },
    ...terms.map(
      ({ step, sandboxed }): Column<Ranked> => ({
        title: sandboxed ? `${step} (sandboxed)` : step,
        cell: (host) => <Share share={shareOf(host, step)} largest={largest} />,
      }),
    ),
  ];
  return <Table label={label} columns={columns} rows={hosts} keyOf={(it) => it.host} limit={5} />;
}

type ShareProps = Readonly<{ share: RankedHost["shares"][number] | undefined; largest: number }>;

/** The bar of a gain is solid, and that of a loss hollow. */
function Share({ share: given, largest }: ShareProps) {
  const { share = 0, readings = [] } = given ?? {};
  return (
    <>
      <span className="share">
        <span className={share === 0 ? "muted" : undefined}>{figure(share)}</span>
        <span
          className={share < 0 ? "loss" : "gain"}
          style={{ width: `${(4 * Math.abs(share)) / largest}rem` }}
        />
      </span>
      {readings.map(({ metric, value, ageSeconds }) => (
        <small key={metric} className="reading">
          {metric}: {Number(value.toPrecision(4))}, {span(ageSeconds)} old
        </small>
      ))}
    </>
  );
}
