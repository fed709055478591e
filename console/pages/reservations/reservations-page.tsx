import { Link } from "wouter";
import { usePolled } from "../../api/queries.ts";
import type {
  Items,
  ProjectStanding,
  ReservationStanding,
  ReservationStandings,
} from "../../api/types.ts";
import { amendQuery, to, useQueryOfPage } from "../../shell/address.ts";
import { Badge } from "../../ui/badge.tsx";
import { Search } from "../../ui/fields.tsx";
import { count, countOf, sentence } from "../../ui/format.ts";
import { HostLink } from "../../ui/links.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { amountColumns, barColumn, StandingStats } from "./standing.tsx";

const everyMs = 5000;
const nameOf = (project: string) => project || "No project";

export function ReservationsPage() {
  const { project } = useQueryOfPage();
  return project === undefined ? <Projects /> : <Project project={project} />;
}

const projectColumns: Column<ProjectStanding>[] = [
  {
    title: "Project",
    cell: ({ project }) => <Link href={to.project(project)}>{nameOf(project)}</Link>,
  },
  { title: "Reservations", kind: "number", isMinor: true, cell: (it) => count(it.reservations) },
  barColumn,
  ...amountColumns,
];

const useProjects = () =>
  usePolled<Items<ProjectStanding>>("/v1/reservations-by-project", {}, everyMs);

function Projects() {
  const { q = "" } = useQueryOfPage();
  const matches = ({ project }: ProjectStanding) =>
    project.toLowerCase().includes(q.trim().toLowerCase());
  return (
    <Page title="Reservations" lead="Room that is promised to projects, and what they make of it.">
      <Loaded query={useProjects()}>
        {({ items }) =>
          items.length === 0 ? (
            <div className="card">
              <Empty icon="reservations" title="Nothing is reserved">
                Keep room for a project with <code>berth reserve</code>, or start the server with{" "}
                <code>--limes</code> to follow its commitments.
              </Empty>
            </div>
          ) : (
            <>
              <StandingStats standings={items} />
              <Card
                title="Projects"
                actions={
                  <Search label="Search projects" value={q} onChange={(q) => amendQuery({ q })} />
                }
              >
                {items.some(matches) ? (
                  <Table
                    label="Projects"
                    columns={projectColumns}
                    rows={items.filter(matches)}
                    keyOf={(it) => it.project}
                  />
                ) : (
                  <Empty icon="search" title="No project matches" />
                )}
              </Card>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function State({ ready, reason, message }: ReservationStanding) {
  if (ready) return <Badge tone="good">Ready</Badge>;
  return (
    <>
      <Badge tone="warn">{reason ?? "Waiting"}</Badge>
      {message && <p className="muted">{sentence(message)}</p>}
    </>
  );
}

const reservationColumns: Column<ReservationStanding>[] = [
  { title: "Reservation", cell: ({ name }) => <strong>{name}</strong> },
  { title: "Where", cell: ({ host, zone }) => (host ? <HostLink name={host} /> : zone) },
  { title: "State", kind: "text", cell: (it) => <State {...it} /> },
  ...amountColumns,
  {
    title: "Ends",
    kind: "number",
    isMinor: true,
    cell: ({ endTime }) => endTime && <Time of={endTime} />,
  },
];

function Project({ project }: Readonly<{ project: string }>) {
  const query = usePolled<ReservationStandings>("/v1/reservations", { project }, everyMs);
  const sums = useProjects().data?.items.filter((it) => it.project === project) ?? [];
  return (
    <Page
      title={nameOf(project)}
      parent={["Reservations", to.reservations()]}
      lead={query.data && countOf(query.data.total, "reservation")}
    >
      {sums.length > 0 && <StandingStats standings={sums} />}
      <Loaded query={query}>
        {({ items, total }) => (
          <div className="card stack">
            {total > 0 ? (
              <Table
                label="Reservations"
                columns={reservationColumns}
                rows={items}
                keyOf={(it) => it.name}
              />
            ) : (
              <Empty icon="reservations" title="This project has no reservations" />
            )}
            {total > items.length && (
              <p className="muted">
                These are the first {items.length}. <code>berth get reservations</code> lists them
                all.
              </p>
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
