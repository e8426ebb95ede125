import { useQuery } from '@tanstack/react-query';
import type { DatasetView } from '../../jobs/records/reports.ts';
import { bytesInWords, count } from '../../jobs/wording.ts';
import { Facts, Section } from '../controls/layout.tsx';
import { Sample } from '../controls/sample.tsx';
import { Loaded } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { amountInWords } from '../controls/wording.ts';
import { DiagnosticNotes } from '../fixes/diagnostic-note.tsx';
import { href, jobHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { openOnCanvas } from '../union/editor.ts';
import { contentKeyOf } from './dataset-queries.ts';
import { UserList, useUsers } from './dataset-users.tsx';
import { DdlSection } from './ddl-section.tsx';
import { FilesSection } from './files-section.tsx';
import { Versions } from './versions.tsx';

function PreviewSection({ view }: { view: DatasetView }) {
  const preview = useQuery({
    queryKey: ['preview', ...contentKeyOf(view)],
    queryFn: ({ signal }) => api().preview({ sources: [{ dataset: view.name }], orderBy: 'none' }, signal),
  });
  return (
    <Section title="Preview" aside={<small className="muted">A sample of the first rows</small>}>
      <Loaded query={preview}>{(sample) => <Sample {...sample} />}</Loaded>
    </Section>
  );
}

export function DatasetContents({ view }: { view: DatasetView }) {
  const { name, kind, files, bytes, rows, format, partitionBy, version, job, columns, diagnostics } = view;
  const users = useUsers(name);
  const isRecurring = users.some((user) => user.job === job);
  // How a plain dataset's files are read is up to each job, so its faults are mended in one.
  const mend = (
    <button type="button" className="small" onClick={() => openOnCanvas({ sources: [{ dataset: name }] })}>
      Mend it in a union
    </button>
  );
  return (
    <>
      <DiagnosticNotes tone="error" diagnostics={diagnostics} action={diagnostics.some(({ fix }) => fix) && mend} />
      <Facts
        of={{
          Kind: kind,
          Rows: amountInWords(rows),
          Size: diagnostics.length === 0 && `${bytesInWords(bytes)} in ${count(files, 'file')}`,
          Format: format,
          'Partitioned by': partitionBy.join(', '),
          Version: version,
          'Written by': job && <a href={isRecurring ? jobHref(job) : href(['runs'], { job })}>{job}</a>,
        }}
      />
      {diagnostics.length === 0 && <PreviewSection view={view} />}
      <div className="halves dataset-halves">
        <Section title="Schema" aside={<small className="muted">{count(columns.length, 'column')}</small>}>
          <Table
            rows={columns}
            columns={{
              column: (column) => <span className="long-name">{column.name}</span>,
              type: (column) => <code className="long-name">{column.type}</code>,
            }}
          />
        </Section>
        <div className="stack grow">
          {users.length > 0 && (
            <Section title="Recurring jobs" aside={<a href={href(['lineage'], { of: name })}>Show its lineage</a>}>
              <div className="card-body">
                <UserList users={users} />
              </div>
            </Section>
          )}
          {kind === 'published' && (
            <Section title="Versions">
              <Versions view={view} />
            </Section>
          )}
        </div>
      </div>
      <FilesSection key={kind} view={view} />
      {kind === 'published' && <DdlSection view={view} />}
    </>
  );
}
