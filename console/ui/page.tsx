import { type ReactNode, useEffect, useId } from "react";
import { Link } from "wouter";
import { Icon } from "./icon.tsx";

type Heading = Readonly<{
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}>;

type PageProps = Heading & Readonly<{ badge?: ReactNode; parent?: readonly [string, string] }>;

export function Page({ title, badge, lead, parent, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Berth`;
  }, [title]);
  return (
    <div className="page">
      <div className="heading">
        <div>
          {parent && (
            <Link className="parent" href={parent[1]}>
              <Icon name="back" />
              {parent[0]}
            </Link>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, lead, actions, children }: Heading) {
  const id = useId();
  return (
    <section className="card stack" aria-labelledby={id}>
      <div className="heading">
        <div>
          <h2 id={id}>{title}</h2>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

type StatProps = Readonly<{
  label: string;
  value: ReactNode;
  note?: ReactNode;
  children?: ReactNode;
}>;

export function Stat({ label, value, note, children }: StatProps) {
  return (
    <div className="card stat">
      <span className="stat-label">{label}</span>
      <span className="stat-value">
        {value} {note && <small>{note}</small>}
      </span>
      {children}
    </div>
  );
}

/** Those without a value are left out. */
export function Facts({ of }: Readonly<{ of: Readonly<Record<string, ReactNode>> }>) {
  const given = Object.entries(of).filter(([, value]) => value);
  return (
    <dl className="facts">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
