import { useQuery } from '@tanstack/react-query';
import { DateTime } from 'luxon';
import type { Run } from '../../jobs/records/run-record.ts';
import { Empty, Loaded } from '../controls/states.tsx';
import { offsetInWords, timeInWords } from '../controls/wording.ts';
import { inPageWords } from '../fixes/labels.ts';
import { api } from '../shell/session.ts';

const clockInWords = (moment: DateTime) => `${moment.toFormat('HH:mm:ss.SSS')} ${offsetInWords(moment)}`;

export function RunLog({ id, diagnostics }: Pick<Run, 'id' | 'diagnostics'>) {
  const log = useQuery({ queryKey: ['runs', id, 'log'], queryFn: () => api().logs(id) });
  return (
    <Loaded query={log}>
      {(entries) =>
        entries.length === 0 ? (
          <Empty title="Nothing is logged until a worker takes the run" />
        ) : (
          <ol className="log">
            {[...entries.entries()].map(([line, { time, level, task, message }]) => (
              <li key={line} className={level}>
                <time className="muted" dateTime={time} title={timeInWords(time)}>
                  {clockInWords(DateTime.fromISO(time))}
                </time>
                <span>{inPageWords(task ? `[${task}] ${message}` : message, diagnostics)}</span>
              </li>
            ))}
          </ol>
        )
      }
    </Loaded>
  );
}
