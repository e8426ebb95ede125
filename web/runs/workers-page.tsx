import { useQuery } from '@tanstack/react-query';
import { groupBy, unique } from '../../jobs/collections.ts';
import type { WorkerRecord } from '../../jobs/records/job-record.ts';
import { count } from '../../jobs/wording.ts';
import { Page } from '../controls/layout.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { timeInWords } from '../controls/wording.ts';
import { runHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';

function Work({ runs, tasks }: WorkerRecord) {
  const byRun = groupBy(tasks, (task) => task.run);
  const all = unique([...runs, ...byRun.keys()]);
  if (all.length === 0) return <span className="muted">Idle</span>;
  return all.map((run) => (
    <div key={run}>
      <a href={runHref(run)}>{run}</a> <span className="muted">{count(byRun.get(run)?.length ?? 0, 'task')}</span>
    </div>
  ));
}

export function WorkersPage() {
  const workers = useQuery({ queryKey: ['workers'], queryFn: () => api().workers() });
  return (
    <Page title="Workers" about="The processes that are alive and take tasks.">
      <Loaded query={workers}>
        {(alive) => (
          <div className="card">
            {alive.length === 0 ? (
              <Empty title="No worker is alive">
                Runs wait until one is started with <code>unionyard worker</code>.
              </Empty>
            ) : (
              <Table
                rows={alive}
                columns={{
                  worker: (worker) => worker.id,
                  cores: (worker) => worker.cores,
                  started: (worker) => timeInWords(worker.startedAt),
                  'working on': (worker) => <Work {...worker} />,
                }}
              />
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
