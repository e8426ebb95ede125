import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { toJob } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { hasCode } from '../../jobs/errors.ts';
import type { Permissions, Run } from '../../jobs/records/run-record.ts';
import { count } from '../../jobs/wording.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Note } from '../controls/note.tsx';
import { Problem } from '../controls/states.tsx';
import { timeInWords } from '../controls/wording.ts';
import { go, runHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { type Overwrite, overwriteBy } from './overwrite.ts';

const DANGERS = {
  replace: 'A retry reads the sources again, and replaces all of those rows.',
  append: 'A retry may add the rows that the restore took away.',
  merge: 'A retry merges its rows again, and they may take the place of those that are there.',
};

function noneIfAbsent(error: unknown): undefined {
  if (!hasCode(error, 'not_found')) throw error;
}

/** A recurring job is retried as it is defined now. */
async function presentDefinition({ job, definition }: Run): Promise<Definition> {
  const saved = definition.schedule && (await api().job(job).catch(noneIfAbsent));
  return saved?.definition ?? definition;
}

export async function findOverwrite(run: Run, definition: Definition): Promise<Overwrite | undefined> {
  const { target } = toJob(definition);
  const versions = await api().versions(target.dataset).catch(noneIfAbsent);
  return overwriteBy(run, target, versions ?? []);
}

export function OverwriteWarning({ dataset, mode, current, restore }: Overwrite) {
  return (
    <>
      <p className="wrapped">
        {`${dataset} has changed since this run. It is now at version ${current.number}, with ${count(current.rows, 'row')} of the job ${current.job}, from ${timeInWords(current.createdAt)}.`}
      </p>
      <Note tone="notice">
        {restore && `Version ${restore.number} is a restore of version ${restore.restoredFrom}. `}
        {DANGERS[mode]}
      </Note>
    </>
  );
}

interface Request {
  permissions: Permissions;
  /** What the user has been told of, and has accepted. */
  overwrite?: Overwrite;
}

interface Retry {
  start(permissions?: Permissions): void;
  isPending: boolean;
  /** Its question, or what went wrong. */
  view: ReactNode;
}

/** Retries a run, after asking if that would undo what has been published since. Every control that repeats a run uses it. */
export function useRetry(run: Run): Retry {
  const [question, setQuestion] = useState<Required<Request>>();
  const { mutate, isPending, error } = useMutation({
    async mutationFn({ permissions, overwrite: accepted }: Request) {
      const overwrite = await findOverwrite(run, await presentDefinition(run));
      if (overwrite && overwrite.current.number !== accepted?.current.number) {
        setQuestion({ permissions, overwrite });
        return;
      }
      // Without it, the server skips a run for an older time than the target holds.
      const force = permissions.force || overwrite?.mode === 'replace' || undefined;
      const retried = await api().retry(run.id, { ...permissions, force });
      setQuestion(undefined);
      go(runHref(retried.id));
    },
  });
  const dialog = question && (
    <Dialog
      title={question.overwrite.restore ? 'Undo the restore?' : 'Overwrite a newer version?'}
      action={`Publish over version ${question.overwrite.current.number}`}
      busy={isPending}
      error={error}
      onSubmit={() => mutate(question)}
      onClose={() => setQuestion(undefined)}
    >
      <OverwriteWarning {...question.overwrite} />
    </Dialog>
  );
  return { start: (permissions = {}) => mutate({ permissions }), isPending, view: dialog ?? <Problem error={error} /> };
}
