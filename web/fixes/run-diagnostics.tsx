import { useQuery } from '@tanstack/react-query';
import { changesBetween } from '../../jobs/definition/changes.ts';
import { type Diagnostic, diagnostic, fixesOf, say, setting, wordingOf } from '../../jobs/diagnostics.ts';
import type { Run } from '../../jobs/records/run-record.ts';
import { Note } from '../controls/note.tsx';
import { withLocalTimes } from '../controls/wording.ts';
import { jobDetail } from '../jobs/job-queries.ts';
import { DiagnosticNotes } from './diagnostic-note.tsx';
import { RunFixes } from './run-fixes.tsx';

const SHOWN_WITH_RESULTS = ['file_set_aside', 'files_set_aside'];

/** The fault of a whole file, and not of a row or a value in it, need not hold up the other files. */
function withWayPast(found: Diagnostic, { error, definition }: Run): Diagnostic {
  const isOfRow = found.column !== undefined || fixesOf(found).some((fix) => 'key' in fix && fix.key === 'errorsInto');
  if (error?.code !== 'bad_data' || found.file === undefined || isOfRow || definition.badFiles) return found;
  const words = say`${wordingOf(found)} To go on with the other files, use ${setting('badFiles', 'setAside')}.`;
  return diagnostic(found.code, words, found);
}

function inLocalTime(found: Diagnostic): Diagnostic {
  return {
    ...found,
    wording: wordingOf(found).map((piece) => (typeof piece === 'string' ? withLocalTimes(piece) : piece)),
  };
}

/** A run's diagnostics are those of its error and then those of its notices. Older records have only the words. */
function split(run: Run): { errors: Diagnostic[]; notices: Diagnostic[] } {
  const { error, notices, diagnostics = [] } = run;
  const errors = diagnostics.filter(({ message }) => !notices.includes(message)).map((each) => withWayPast(each, run));
  const noticeOf = (message: string) =>
    diagnostics.find((each) => each.message === message) ?? { code: 'notice', message };
  return {
    errors: error && errors.length === 0 ? [error] : errors,
    notices: notices.map(noticeOf).filter(({ code }) => !SHOWN_WITH_RESULTS.includes(code)),
  };
}

/** Its error may be settled already, and a fix that the job has by now gets no button. */
function ChangedSince({ run: { job, status, definition } }: { run: Run }) {
  const isRelevant = status === 'failed' && definition.schedule !== undefined;
  const saved = useQuery({ ...jobDetail(job), enabled: isRelevant }).data;
  if (!isRelevant || !saved || changesBetween(definition, saved.definition).length === 0) return null;
  return <Note tone="info">The job has been changed since this run. A retry runs it as it is now.</Note>;
}

/** A run's error, or its notices, each with the controls that settle it. */
export function RunDiagnostics({ run, of }: { run: Run; of: 'errors' | 'notices' }) {
  const errorTone = run.status === 'failed' ? 'error' : 'info';
  return (
    <RunFixes run={run}>
      <DiagnosticNotes tone={of === 'errors' ? errorTone : 'notice'} diagnostics={split(run)[of].map(inLocalTime)} />
      {of === 'errors' && <ChangedSince run={run} />}
    </RunFixes>
  );
}
