import { useQuery } from '@tanstack/react-query';
import { DDL_ENGINES } from '../../jobs/choices.ts';
import { hasCode } from '../../jobs/errors.ts';
import type { DatasetView, DdlEngine } from '../../jobs/records/reports.ts';
import { Copyable } from '../controls/copyable.tsx';
import { Choice } from '../controls/fields.tsx';
import { Section } from '../controls/layout.tsx';
import { Note } from '../controls/note.tsx';
import { Loaded } from '../controls/states.tsx';
import { DiagnosticNotes } from '../fixes/diagnostic-note.tsx';
import { api } from '../shell/session.ts';
import { Stored, useStored } from '../shell/stored.ts';

const NAMES: Record<DdlEngine, string> = { athena: 'Athena', trino: 'Trino', spark: 'Spark', duckdb: 'DuckDB' };
const OPTIONS = DDL_ENGINES.map((engine) => [engine, NAMES[engine]] as const);

/** DuckDB is the one engine that reads every store and format. */
const chosenEngine = new Stored<DdlEngine>('engine', 'duckdb');

export function DdlSection({ view: { name, version } }: { view: DatasetView }) {
  const engine = useStored(chosenEngine);
  const ddl = useQuery({ queryKey: ['ddl', name, version, engine], queryFn: () => api().ddl(name, engine) });
  return (
    <Section title="DDL" aside={<small className="muted">Makes it a table of another engine</small>}>
      <div className="dataset-tools">
        <Choice label="Engine" value={engine} onChange={chosenEngine.set} options={OPTIONS} />
      </div>
      <div className="card-body stack">
        {hasCode(ddl.error, 'refused') ? (
          <Note tone="notice">{ddl.error?.message}</Note>
        ) : (
          <Loaded query={ddl}>
            {({ statements, diagnostics }) => (
              <>
                <DiagnosticNotes tone="notice" diagnostics={diagnostics} />
                {statements.length > 1 && <p className="muted">Run these one by one, in this order.</p>}
                {statements.map((statement, at) => (
                  <Copyable key={statement} label={`statement ${at + 1}`} text={statement} />
                ))}
              </>
            )}
          </Loaded>
        )}
      </div>
    </Section>
  );
}
