import { useMutation } from '@tanstack/react-query';
import type { VersionView } from '../../jobs/records/reports.ts';
import { count } from '../../jobs/wording.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Note } from '../controls/note.tsx';
import { timeInWords } from '../controls/wording.ts';
import { api } from '../shell/session.ts';
import { UserList, useUsers } from './dataset-users.tsx';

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
      <p className="sentence">
        {name} will hold the {count(wanted.rows, 'row')} of {timeInWords(wanted.createdAt)}, in place of the{' '}
        {count(current.rows, 'row')} of version {current.number}. They are published as version {current.number + 1}.
      </p>
      {writers.length > 0 && (
        <>
          <Note tone="notice">
            A job's next run can bring back what you are undoing. To prevent that, pause the job on its page.
          </Note>
          <UserList users={writers} />
        </>
      )}
    </Dialog>
  );
}
