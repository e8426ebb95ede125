import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { STATUSES } from '../../jobs/choices.ts';
import { byText, unique } from '../../jobs/collections.ts';
import type { RunQuery } from '../../jobs/records/run-query.ts';
import { plainOptions, SelectField } from '../controls/fields.tsx';
import { Page } from '../controls/layout.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { BROWSER_ZONE } from '../controls/wording.ts';
import { datasetList } from '../datasets/dataset-queries.ts';
import { go, href } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { RunTable } from './run-table.tsx';

const AGES = [
  ['1h', 'Last hour'],
  ['24h', 'Last 24 hours'],
  ['7d', 'Last 7 days'],
  ['30d', 'Last 30 days'],
] as const;

export function RunsPage({ filter }: { filter: Record<string, string> }) {
  const page = useQuery({
    queryKey: ['runs', filter],
    queryFn: () => api().runs(filter as RunQuery),
    placeholderData: keepPreviousData,
  });
  const jobs = useQuery({ queryKey: ['jobs', { only: 'names' }], queryFn: () => api().jobNames() }).data ?? [];
  const published = (useQuery(datasetList).data ?? []).filter(({ kind }) => kind === 'published');
  // A target whose runs have all failed is no dataset yet.
  const targets = unique([
    ...published.map(({ name }) => name),
    ...(page.data?.runs ?? []).map(({ dataset }) => dataset),
  ]);
  const linkTo = (change: Record<string, string | undefined>) =>
    href(['runs'], { ...filter, cursor: undefined, ...change });
  const select = (key: string, label: string, options: readonly (readonly [string, string, string?])[]) => (
    <SelectField
      label={label}
      value={filter[key] ?? ''}
      options={[['', 'Any'], ...options]}
      onChange={(value) => go(linkTo({ [key]: value }))}
    />
  );
  return (
    <Page title="Job Monitoring" about={`Every run, newest first, as it happens. Times are in ${BROWSER_ZONE}.`}>
      <div className="filters">
        {select('status', 'Status', plainOptions(STATUSES))}
        {select('job', 'Job', plainOptions(jobs))}
        {select('dataset', 'Target', plainOptions(targets.sort(byText)))}
        {select('since', 'Recorded', AGES)}
      </div>
      <Loaded query={page}>
        {({ runs, next }) => (
          <>
            <div className="card">
              {runs.length > 0 ? (
                <RunTable runs={runs} />
              ) : Object.keys(filter).length > 0 ? (
                <Empty title="No run matches">
                  <a href={href(['runs'])}>Clear the filters</a>
                </Empty>
              ) : (
                <Empty title="No runs yet">
                  <a href={href(['union'])}>Configure a union</a> to start one.
                </Empty>
              )}
            </div>
            <nav className="row" aria-label="Pages">
              {filter.cursor && <a href={linkTo({})}>Newest runs</a>}
              {next && <a href={linkTo({ cursor: next })}>Older runs</a>}
            </nav>
          </>
        )}
      </Loaded>
    </Page>
  );
}
