import type { Diagnostic } from '../../jobs/diagnostics.ts';
import type { Run } from '../../jobs/records/run-record.ts';
import { DiagnosticNotes } from './diagnostic-note.tsx';
import { RunFixes } from './run-fixes.tsx';

/** A run's diagnostics are those of its error and then those of its notices. Older records have only the words. */
function split({ error, notices, diagnostics = [] }: Run): { errors: Diagnostic[]; notices: Diagnostic[] } {
  const errors = diagnostics.filter(({ message }) => !notices.includes(message));
  const noticeOf = (message: string) =>
    diagnostics.find((each) => each.message === message) ?? { code: 'notice', message };
  return { errors: error && errors.length === 0 ? [error] : errors, notices: notices.map(noticeOf) };
}

/** A run's error, or its notices, each with the controls that settle it. */
export function RunDiagnostics({ run, of }: { run: Run; of: 'errors' | 'notices' }) {
  const errorTone = run.status === 'failed' ? 'error' : 'info';
  return (
    <RunFixes run={run}>
      <DiagnosticNotes tone={of === 'errors' ? errorTone : 'notice'} diagnostics={split(run)[of]} />
    </RunFixes>
  );
}
