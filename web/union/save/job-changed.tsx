import { useQuery } from '@tanstack/react-query';
import type { Diagnostic } from '../../../jobs/diagnostics.ts';
import { DiagnosticNotes } from '../../fixes/diagnostic-note.tsx';
import { draftOf } from '../draft.ts';
import { edit } from '../editor.ts';
import { savedJobOrNone } from './saving.ts';

interface ChangedProps {
  name: string;
  diagnostics: readonly Diagnostic[];
  /** The draft has been made fit for another try. */
  onSettled(): void;
  onClose(): void;
}

/** The ways on after somebody else has saved or deleted the job. */
export function JobChanged({ name, diagnostics, onSettled, onClose }: ChangedProps) {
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
  return <DiagnosticNotes tone="error" diagnostics={diagnostics} action={actions} />;
}
