import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { splitDatasetName } from '../../jobs/definition/dataset-name.ts';
import type { DeletedDataset } from '../../jobs/records/reports.ts';
import { Dialog } from '../controls/dialog.tsx';
import { TextField } from '../controls/fields.tsx';
import { Note } from '../controls/note.tsx';
import { api } from '../shell/session.ts';
import { UserList, useUsers } from './dataset-users.tsx';

interface DeleteProps {
  name: string;
  onDeleted(deleted: DeletedDataset): void;
  onClose(): void;
}

/** The server has the last word on the jobs, since it does delete a dataset whose files are already gone. */
export function DeleteDialog({ name, onDeleted, onClose }: DeleteProps) {
  const { dataset } = splitDatasetName(name);
  const [typed, setTyped] = useState('');
  const users = useUsers(name);
  const deletion = useMutation({ mutationFn: () => api().deleteDataset(name) });
  return (
    <Dialog
      title={`Delete ${name}?`}
      action="Delete for good"
      onSubmit={() => deletion.mutate(undefined, { onSuccess: onDeleted })}
      onClose={onClose}
      busy={deletion.isPending}
      error={deletion.error}
    >
      <p>Its files and all its versions are removed, and cannot be restored.</p>
      {users.length > 0 && (
        <>
          <Note tone="notice">Jobs stand in the way. Change or delete them first; pausing is not enough.</Note>
          <UserList users={users} />
        </>
      )}
      <TextField
        label={`Type ${dataset} to confirm`}
        value={typed}
        onChange={setTyped}
        required
        problem={typed !== '' && typed !== dataset && 'That is not yet its name.'}
      />
    </Dialog>
  );
}
