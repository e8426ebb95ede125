import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { allSources, keepsRows, usesPeriod } from '../../jobs/definition/job.ts';
import { hasCode, must } from '../../jobs/errors.ts';
import { NO_VERSION } from '../../jobs/records/job-record.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Check } from '../controls/fields.tsx';
import { Note } from '../controls/states.tsx';
import { jobList } from '../jobs/job-queries.ts';
import { go, jobHref, runHref } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { BLANK, type Draft, definitionOf, type Settings, withSettings, workspaceOf } from './draft.ts';
import { edit, storedDraft } from './editor.ts';
import { NIGHTLY, ScheduleStep } from './schedule-step.tsx';
import { type Target, TargetStep } from './target-step.tsx';

function targetOf(draft: Draft, windowed: boolean): Target {
  // A saved job without a mode is refused where it would discard data, and stays so.
  const mode = draft.settings.target ? undefined : windowed ? 'append' : 'replace';
  return { workspace: workspaceOf(draft), collection: 'curated', dataset: '', mode, ...draft.settings.target };
}

/** The version of the saved job if the draft was opened from just that, be it by way of a run. No other may be overwritten. */
async function versionSeen(draft: Draft, name: string): Promise<string> {
  if (name !== draft.opened) return NO_VERSION;
  const saved = await api()
    .job(name)
    .catch((error) => (hasCode(error, 'not_found') ? undefined : Promise.reject(error)));
  return saved && JSON.stringify(saved.definition) === draft.seen ? saved.version : NO_VERSION;
}

export function SaveDialog({ draft, onClose }: { draft: Draft; onClose(): void }) {
  const [step, setStep] = useState<'Target' | 'Schedule'>('Target');
  const [runNow, setRunNow] = useState(draft.opened === undefined);
  const others = (useQuery(jobList).data ?? []).map((job) => job.name).filter((name) => name !== draft.opened);
  const { sources = [] } = definitionOf(draft);
  const windowed = usesPeriod({ sources });
  const target = targetOf(draft, windowed);
  const generated = `union-${target.workspace}-${target.dataset}`;
  const name = draft.settings.name ?? (others.includes(generated) ? `${generated}-${others.length + 1}` : generated);
  const settings = {
    ...draft.settings,
    name,
    target,
    ...(windowed && !draft.settings.schedule && { schedule: { cron: NIGHTLY } }),
  };
  const set = (change: Settings) => edit((current) => withSettings(current, change));
  const submit = useMutation({
    async mutationFn() {
      const ifVersion = settings.schedule && (await versionSeen(draft, name));
      const { run, job } = await api().submit(definitionOf({ ...draft, settings }), undefined, ifVersion);
      if (run) return runHref(run.id);
      return runNow ? runHref((await api().trigger(must(job).name)).id) : jobHref(name);
    },
    onSuccess(place) {
      storedDraft.set(BLANK);
      go(place);
    },
  });
  const back = (
    <button type="button" onClick={() => setStep('Target')}>
      Back
    </button>
  );
  return (
    <Dialog
      title="Save and run"
      action={step === 'Target' ? 'Next' : 'Submit'}
      extra={step === 'Schedule' && back}
      busy={submit.isPending}
      error={submit.error}
      onSubmit={() => (step === 'Target' ? setStep('Schedule') : submit.mutate())}
      onClose={onClose}
    >
      <ol className="steps">
        {['Target', 'Schedule'].map((each) => (
          <li key={each} aria-current={each === step ? 'step' : undefined}>
            {each}
          </li>
        ))}
      </ol>
      {step === 'Target' ? (
        <TargetStep target={target} onChange={(next) => set({ target: next })} />
      ) : (
        <ScheduleStep
          settings={settings}
          onChange={set}
          nameProblem={
            !submit.isPending &&
            others.includes(name) &&
            'A recurring job has this name. To change it, open it from Jobs.'
          }
          timed={allSources(sources).some((source) => source.time)}
        />
      )}
      {step === 'Target' && windowed && !keepsRows(target) && (
        <Note tone="notice">Each run takes only its own period, so Replace discards all earlier ones.</Note>
      )}
      {step === 'Schedule' && draft.opened && (!settings.schedule || name !== draft.opened) && (
        <Note tone="notice">{`The recurring job ${draft.opened} goes on as it is, until it is paused or deleted.`}</Note>
      )}
      {step === 'Schedule' && settings.schedule && (
        <Check label="Also run it now" value={runNow} onChange={setRunNow} />
      )}
    </Dialog>
  );
}
