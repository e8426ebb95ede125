import { useMutation, useQuery } from '@tanstack/react-query';
import type { DatasetView, DownloadFormat } from '../../jobs/records/reports.ts';
import { bytesInWords, count } from '../../jobs/wording.ts';
import { Facts, Page, Section } from '../controls/layout.tsx';
import { Sample } from '../controls/sample.tsx';
import { Loaded, Note, Problem } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { amountInWords } from '../controls/wording.ts';
import { jobList } from '../jobs/job-queries.ts';
import { href, jobHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { datasetView } from './dataset-queries.ts';
import { Versions } from './versions.tsx';

const DOWNLOADS = [
  {
    kind: 'xlsx',
    label: 'Download workbook',
    title: 'An Excel workbook, in which text stays text and dates are dates.',
  },
  {
    kind: 'csv',
    label: 'Download CSV',
    title: 'One CSV file for a spreadsheet. Text that looks like a formula stays text.',
  },
] as const;

/** A plain link could not carry the pass, so the file is fetched and then handed to the browser. */
async function download(name: string, format: DownloadFormat): Promise<void> {
  const url = URL.createObjectURL(await (await api().download(name, format)).blob());
  Object.assign(document.createElement('a'), { href: url, download: `${name.split('/')[2]}.${format}` }).click();
  URL.revokeObjectURL(url);
}

function Dataset({ name, kind, location, files, bytes, rows, format, version, job, columns, problems }: DatasetView) {
  const saving = useMutation({ mutationFn: (kind: DownloadFormat) => download(name, kind) });
  const recurring = useQuery(jobList).data?.some((each) => each.name === job);
  const preview = useQuery({
    queryKey: ['preview', name, version, files, bytes],
    queryFn: ({ signal }) => api().preview({ sources: [{ dataset: name }], orderBy: 'none' }, signal),
  });
  const actions = DOWNLOADS.map(({ kind, label, title }) => (
    <button
      key={kind}
      type="button"
      className={kind === 'csv' ? 'primary' : undefined}
      title={title}
      disabled={saving.isPending}
      onClick={() => saving.mutate(kind)}
    >
      {saving.isPending && saving.variables === kind ? 'Preparing…' : label}
    </button>
  ));
  return (
    <Page title={name} about={location} actions={actions}>
      <Problem error={saving.error} />
      {problems.map((problem) => (
        <Note key={problem} tone="error">
          {problem}
        </Note>
      ))}
      <Facts
        of={{
          Kind: kind,
          Rows: amountInWords(rows),
          Size: `${bytesInWords(bytes)} in ${count(files, 'file')}`,
          Format: format,
          Version: version,
          'Written by': job && <a href={recurring ? jobHref(job) : href(['runs'], { job })}>{job}</a>,
        }}
      />
      {problems.length === 0 && (
        <Section title="Preview" aside={<small className="muted">A sample of the first rows</small>}>
          <Loaded query={preview}>{(sample) => <Sample {...sample} />}</Loaded>
        </Section>
      )}
      <div className="halves">
        <Section title="Schema" aside={<small className="muted">{count(columns.length, 'column')}</small>}>
          <Table
            rows={columns}
            columns={{ column: (column) => column.name, type: (column) => <code>{column.type}</code> }}
          />
        </Section>
        {kind === 'published' && (
          <Section title="Versions">
            <Versions name={name} />
          </Section>
        )}
      </div>
    </Page>
  );
}

export function DatasetPage({ name }: { name: string }) {
  return <Loaded query={useQuery(datasetView(name))}>{(view) => <Dataset {...view} />}</Loaded>;
}
