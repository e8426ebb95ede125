import { useMutation, useQuery } from '@tanstack/react-query';
import type { VersionView } from '../../jobs/records/reports.ts';
import { count } from '../../jobs/wording.ts';
import { ActionButton } from '../controls/action-button.tsx';
import { Dialog } from '../controls/dialog.tsx';
import { Badge } from '../controls/layout.tsx';
import { Note } from '../controls/note.tsx';
import { Problem } from '../controls/states.tsx';
import { timeInWords } from '../controls/wording.ts';
import { jobList } from '../jobs/job-queries.ts';
import { api } from '../shell/session.ts';
import { UserList, useUsers } from './dataset-users.tsx';

function Pause({ job }: { job: string }) {
  const isPaused = useQuery(jobList).data?.find(({ name }) => name === job)?.paused;
  const pause = useMutation({ mutationFn: () => api().pause(job) });
  if (isPaused) return <Badge status="paused" />;
  return (
    <>
      <ActionButton className="small" aria-label={`Pause ${job}`} busy={pause.isPending} onPress={pause.mutate}>
        Pause
      </ActionButton>
      <Problem error={pause.error} />
    </>
  );
}

function consequenceOf(name: string, wanted: VersionView, current: VersionView): string {
  if (wanted.number === current.number)
    return `What other programs have written to ${name} since this version is discarded.`;
  const restored = `the ${count(wanted.rows, 'row')} of ${timeInWords(wanted.createdAt)}`;
  const replaced = `the ${count(current.rows, 'row')} of version ${current.number}`;
  return `${name} will hold ${restored}, in place of ${replaced}. They are published as version ${current.number + 1}.`;
}

interface RestoreProps {
  name: string;
  wanted: VersionView;
  current: VersionView;
  onClose(): void;
}

export function RestoreDialog({ name, wanted, current, onClose }: RestoreProps) {
  const writers = useUsers(name).filter(({ usage }) => usage !== 'reads it');
  const restore = useMutation({ mutationFn: () => api().restore(name, wanted.number), onSuccess: onClose });
  return (
    <Dialog
      title={`Restore version ${wanted.number}?`}
      action="Restore"
      onSubmit={restore.mutate}
      onClose={onClose}
      busy={restore.isPending}
      error={restore.error}
    >
      <p className="sentence">{consequenceOf(name, wanted, current)}</p>
      {writers.length > 0 && wanted.number !== current.number && (
        <>
          <Note tone="notice">A job's next run can bring back what you are undoing. To prevent that, pause it.</Note>
          <UserList users={writers} controlOf={(job) => <Pause job={job} />} />
        </>
      )}
    </Dialog>
  );
}
