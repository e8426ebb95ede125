import { type ReactNode, use, useRef, useState } from 'react';
import { applyFix } from '../../jobs/definition/apply-fix.ts';
import { type Diagnostic, withoutRepeats } from '../../jobs/diagnostics.ts';
import type { Command, JobFix } from '../../jobs/fixes.ts';
import { Note, type Tone } from '../controls/note.tsx';
import { useFirst } from '../controls/show-more.tsx';
import { datasetHref, href, jobHref } from '../shell/route.ts';
import { FixFields } from './fix-fields.tsx';
import { Fixing } from './fixer.ts';
import { labelOf, pageWordsOf } from './labels.ts';
import { type Offer, offeredFixes, offerOf } from './offers.ts';
import '../styles/fixes.css';

const NOTES_AT_FIRST = 5;

/** The job's or the dataset's own page has the control, with the questions that it asks first. */
function pageOf({ command, name }: Command): string {
  if (command === 'datasets import') return href(['union']);
  return command.startsWith('jobs') ? jobHref(name) : datasetHref(name);
}

interface NoteProps {
  tone: Tone;
  diagnostic: Diagnostic;
  /** A control of the caller's own. */
  action?: ReactNode;
}

/** A diagnostic, with a control for each fix that it advises and that the `Fixing` around it can take. */
function DiagnosticNote({ tone, diagnostic, action }: NoteProps) {
  const { job, permit, backfill, upload } = use(Fixing);
  const [asking, setAsking] = useState<Offer>();
  const opener = useRef<HTMLElement>(null);

  function button(label: string, act: () => void): ReactNode {
    return (
      <button key={label} type="button" className="small" onClick={act}>
        {label}
      </button>
    );
  }

  function jobControl(fix: JobFix): ReactNode {
    const offer = job && offerOf(job.definition, diagnostic, fix);
    if (!offer) return null;
    if (offer.isComplete) return button(labelOf(fix), () => job.change(applyFix(job.definition, fix, offer.at)));
    return button(`${labelOf(fix)}…`, () => {
      opener.current = document.activeElement as HTMLElement;
      setAsking(offer);
    });
  }

  function stopAsking(): void {
    setAsking(undefined);
    opener.current?.focus();
  }

  const controls = offeredFixes(diagnostic, job?.definition).map((fix) => {
    const label = labelOf(fix);
    if (fix.kind === 'permit') return permit && button(label, () => permit(fix));
    if (fix.kind === 'backfill' && backfill) return button(label, () => backfill(fix));
    if (fix.kind === 'command' && fix.command === 'datasets import' && upload)
      return button(label, () => upload(fix.name));
    if (fix.kind !== 'backfill' && fix.kind !== 'command') return jobControl(fix);
    return (
      <a key={label} className="button small" href={fix.kind === 'command' ? pageOf(fix) : jobHref(fix.job)}>
        {label}
      </a>
    );
  });
  const actions = (
    <>
      <div className="fixes">
        {controls}
        {action}
      </div>
      {asking && job && (
        <FixFields key={labelOf(asking.fix)} job={job} diagnostic={diagnostic} offer={asking} onClose={stopAsking} />
      )}
    </>
  );
  return (
    <Note tone={tone} action={actions}>
      {pageWordsOf(diagnostic)}
    </Note>
  );
}

/** `action` goes with the first. */
export function DiagnosticNotes(props: Omit<NoteProps, 'diagnostic'> & { diagnostics: readonly Diagnostic[] }) {
  const { tone, diagnostics, action } = props;
  const [shown, more] = useFirst(withoutRepeats(diagnostics), NOTES_AT_FIRST);
  return (
    <>
      {shown.map((each, at) => (
        <DiagnosticNote key={each.message} tone={tone} diagnostic={each} action={at === 0 && action} />
      ))}
      {more}
    </>
  );
}
