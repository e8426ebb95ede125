import { useMutation } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { datasetNameOf } from '../../jobs/definition/dataset-name.ts';
import { allSources, keepsRows } from '../../jobs/definition/job.ts';
import { explain } from '../../jobs/errors.ts';
import type { Permissions } from '../../jobs/records/run-record.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Check } from '../controls/fields.tsx';
import { Note } from '../controls/note.tsx';
import { Problem } from '../controls/states.tsx';
import { DiagnosticNotes } from '../fixes/diagnostic-note.tsx';
import { type Fixer, Fixing } from '../fixes/fixer.ts';
import { permissionsOf } from '../fixes/run-fixes.tsx';
import { go } from '../shell/route.ts';
import { BLANK, type Draft } from './draft.ts';
import { editJob, storedDraft } from './editor.ts';
import { JobChanged } from './save/job-changed.tsx';
import { compiled, isWindowed, jobToSave, leavesEarlierRows, lossOf } from './save/job-to-save.ts';
import { save } from './save/saving.ts';
import { ScheduleStep } from './save/schedule-step.tsx';
import { DiscardQuestion, EarlierRowsNote, TargetNotes } from './save/target-notes.tsx';
import { TargetStep } from './save/target-step.tsx';
import { useSaveForm } from './save/use-save-form.ts';
import '../styles/save.css';

const STEPS = ['Target', 'Schedule'] as const;

export function SaveDialog({ draft, onClose }: { draft: Draft; onClose(): void }) {
  const [step, setStep] = useState<(typeof STEPS)[number]>('Target');
  const [runNow, setRunNow] = useState(draft.opened === undefined);
  const [agreed, setAgreed] = useState<string>();
  const [dialogId] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join('-'));
  const steps = useRef<HTMLOListElement>(null);
  const { fields, jobs, view, follow, canvasNotices } = useSaveForm(draft);
  const { settings, held } = fields;
  const { name = '', target, schedule } = settings;
  const windowed = isWindowed(draft);
  const loss = lossOf(draft, settings, held);
  const isAgreed = loss !== undefined && loss === agreed;
  const definition = jobToSave(draft, settings, isAgreed);
  // A job that starts on arrival takes the files that are there by itself.
  const offersRun = schedule !== undefined && !schedule.onArrival;

  const saving = useMutation({
    mutationFn: save,
    onSuccess({ place }) {
      if (place === undefined) return;
      storedDraft.set(BLANK);
      go(place);
    },
  });
  // The server's answer holds only for the job that it was asked about.
  const isAnswered = JSON.stringify(saving.variables?.definition) === JSON.stringify(definition);
  const warnings = (isAnswered && saving.data?.warnings) || [];
  const error = isAnswered ? saving.error : null;
  const isChanged = error && explain(error).diagnostics.some(({ code }) => code === 'job_changed');

  function submit(leave: Permissions | undefined): void {
    // A fix's button is no submit button, so the browser has not looked at the fields.
    if (saving.isPending || !steps.current?.closest('form')?.reportValidity()) return;
    const known = [...canvasNotices, ...warnings];
    saving.mutate({ draft, settings, definition, agreed, known, runsNow: runNow && offersRun, leave, dialogId });
  }
  // "Submit anyway" goes on with what the warning has interrupted.
  const earlierLeave = warnings.length > 0 ? saving.variables?.leave : undefined;

  const fixer: Fixer = {
    job: {
      definition: jobToSave(draft, settings, false),
      change: (mended) => editJob(() => mended),
    },
    // A one-time job is given leave on the page of its run.
    permit: schedule && step === 'Schedule' ? (fix) => submit(permissionsOf(fix)) : undefined,
  };
  const notes = (
    <Fixing value={fixer}>
      <Problem error={follow.error} retry={() => follow.mutate(target)} />
      {isChanged && (
        <JobChanged name={name} diagnostics={explain(error).diagnostics} onSettled={saving.reset} onClose={onClose} />
      )}
      {!isChanged && <Problem error={error} />}
      <DiagnosticNotes tone="notice" diagnostics={warnings} />
      {held && loss && (
        <DiscardQuestion
          held={held}
          dataset={datasetNameOf(target)}
          agreed={isAgreed}
          onChange={(on) => setAgreed(on ? loss : undefined)}
        />
      )}
      {view && (
        <TargetNotes settings={settings} view={view} opened={draft.opened} onFollow={() => follow.mutate(target)} />
      )}
      {step === 'Schedule' && schedule && held && leavesEarlierRows(draft, settings, held) && (
        <EarlierRowsNote dataset={datasetNameOf(target)} rereads={!windowed} />
      )}
      {windowed && !keepsRows(target) && (
        <Note tone="notice">Each run takes only its own period, so Replace discards all earlier ones.</Note>
      )}
      {step === 'Schedule' && draft.opened && (!schedule || name !== draft.opened) && (
        <Note tone="notice">{`The recurring job ${draft.opened} goes on as it is, until it is paused or deleted.`}</Note>
      )}
    </Fixing>
  );
  const back = (
    <button type="button" onClick={() => setStep('Target')}>
      Back
    </button>
  );
  const lastAction = warnings.length > 0 ? 'Submit anyway' : 'Submit';
  return (
    <Dialog
      title="Save and run"
      step={step}
      action={step === 'Target' ? 'Next' : lastAction}
      extra={step === 'Schedule' && back}
      notes={notes}
      busy={saving.isPending || follow.isPending}
      onSubmit={() => (step === 'Target' ? setStep('Schedule') : submit(earlierLeave))}
      onClose={onClose}
    >
      <ol ref={steps} className="steps">
        {STEPS.map((each) => (
          <li key={each} aria-current={each === step ? 'step' : undefined}>
            {each}
          </li>
        ))}
      </ol>
      {step === 'Target' ? (
        <TargetStep {...fields} windowed={windowed} onExisting={follow.mutate} />
      ) : (
        <ScheduleStep
          {...fields}
          jobs={jobs}
          windowed={windowed}
          timed={allSources(compiled(draft).sources ?? []).some((source) => source.time)}
        >
          {offersRun && <Check label="Also run it now" value={runNow} onChange={setRunNow} />}
        </ScheduleStep>
      )}
    </Dialog>
  );
}
