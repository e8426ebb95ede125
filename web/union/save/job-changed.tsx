import { useQuery } from '@tanstack/react-query';
import { Note } from '../../controls/note.tsx';
import { draftOf } from '../draft.ts';
import { edit } from '../editor.ts';
import { savedJobOrNone } from './saving.ts';

interface ChangedProps {
  name: string;
  message: string;
  /** The draft has been made fit for another try. */
  onSettled(): void;
  onClose(): void;
}

/** The ways on after somebody else has saved or deleted the job. */
export function JobChanged({ name, message, onSettled, onClose }: ChangedProps) {
  const saved = useQuery({
    queryKey: ['jobs', name, 'saved'],
    queryFn: async () => (await savedJobOrNone(name)) ?? null,
  }).data;

  function saveAsNew(): void {
    edit(({ opened, seen, ...draft }) => ({
      ...draft,
      settings: { ...draft.settings, name: saved ? undefined : name },
    }));
    onSettled();
  }

  const actions = (
    <>
      {saved && (
        <button
          type="button"
          className="small"
          onClick={() => {
            edit(() => draftOf(saved.definition));
            onClose();
          }}
        >
          Open the saved job
        </button>
      )}
      <button type="button" className="small" disabled={saved === undefined} onClick={saveAsNew}>
        Make mine a new job
      </button>
    </>
  );
  return (
    <Note tone="error" action={actions}>
      {message}
    </Note>
  );
}
