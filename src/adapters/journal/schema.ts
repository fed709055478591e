export type Tables = {
  decisions: {
    /** The bytes of all decisions up to this one. It orders them, and tells the journal's size. */
    position: number;
    id: string;
    time: number;
    workload_id: string;
    request_id: string;
    pipeline: string;
    outcome: string;
    host: string | null;
    summary: string;
    detail: string;
    refusals: string | null;
  };
  holds: { domain: string; key: string; body: string };
  writer: { epoch: number };
};

export const decisionColumns = [
  "position",
  "id",
  "time",
  "workload_id",
  "request_id",
  "pipeline",
  "outcome",
  "host",
  "summary",
  "detail",
  "refusals",
] as const satisfies readonly (keyof Tables["decisions"])[];

/** Migration n leads to format n + 1. Each must run on SQLite and on PostgreSQL. */
export function journalMigrations(bigInteger: "integer" | "bigint"): string[] {
  return [
    `create table decisions (
       position ${bigInteger} primary key,
       id text not null unique,
       time ${bigInteger} not null,
       workload_id text not null,
       request_id text not null,
       pipeline text not null,
       outcome text not null,
       host text,
       summary text not null,
       detail text not null,
       refusals text);
     create index decisions_by_workload on decisions (workload_id);
     create index decisions_by_request on decisions (request_id);
     create table holds (
       domain text not null, key text not null, body text not null, primary key (domain, key));
     create table writer (epoch integer not null);
     insert into writer values (0);`,
  ];
}
