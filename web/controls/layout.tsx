import type { ReactNode } from 'react';

export function Page(props: { title: ReactNode; about?: ReactNode; actions?: ReactNode; children?: ReactNode }) {
  return (
    <div className="page stack">
      <header className="page-head">
        <div className="grow">
          <h1>{props.title}</h1>
          <p className="muted">{props.about}</p>
        </div>
        {props.actions}
      </header>
      {props.children}
    </div>
  );
}

export function Section({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** Labels and their values, leaving out those that have none. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  const given = Object.entries(of).filter(([, value]) => value);
  return (
    <dl className="card facts">
      {given.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** The first word of the status chooses the colour. */
export function Badge({ status }: { status: string }) {
  return <span className={`badge ${status.split(' ')[0]}`}>{status}</span>;
}
