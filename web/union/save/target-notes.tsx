import { diagnostic, permit, say } from '../../../jobs/diagnostics.ts';
import type { TargetView, Writer } from '../../../jobs/records/target-view.ts';
import { count, listed } from '../../../jobs/wording.ts';
import { Note } from '../../controls/note.tsx';
import { DiagnosticNotes } from '../../fixes/diagnostic-note.tsx';
import { jobHref } from '../../shell/route.ts';
import { departureInWords, storageOf, type Targeted } from './target-settings.ts';

const WRITES: Record<Writer['writes'], string> = {
  replace: 'replaces this dataset on every run, and would discard what this job writes',
  append: 'already appends to this dataset',
  merge: 'already merges into this dataset',
  errorsInto: 'sets its bad rows aside in this dataset',
};

interface NotesProps {
  settings: Targeted;
  view: TargetView;
  /** The job that is being edited. */
  opened: string | undefined;
  onFollow(): void;
}

/** Who else writes the target, and how this job would change the way in which it is written. */
export function TargetNotes({ settings, view, opened, onFollow }: NotesProps) {
  const others = view.writers.filter(({ job }) => job !== opened || job !== settings.name);
  const departure = view.held && departureInWords(settings, view.held);
  const leavesDelta = view.held?.target.format === 'delta' && storageOf(settings, view.held).format !== 'delta';
  const follow = (
    <button type="button" className="small" onClick={onFollow}>
      Follow the dataset
    </button>
  );
  return (
    <>
      {others.map(({ job, writes }) => (
        <Note key={job} tone="notice">
          The recurring job <a href={jobHref(job)}>{job}</a> {WRITES[writes]}.
        </Note>
      ))}
      {view.running.length > 0 && (
        <Note tone="notice">{`A run of ${listed(view.running)} is about to write this dataset.`}</Note>
      )}
      {departure && (
        <Note tone="notice" action={follow}>
          {departure}
          {leavesDelta && ' That is refused, because a Delta table cannot become a plain folder again.'}
        </Note>
      )}
    </>
  );
}

/** The preview shows every row as the edited job makes it, which the dataset is not going to hold. */
export function EarlierRowsNote({ dataset, rereads }: { dataset: string; rereads: boolean }) {
  const stays = `Your change holds for what is added from now on. The rows in ${dataset} are not made again`;
  const words = rereads ? say`${stays}, unless you choose ${permit('reload', '*')}.` : `${stays}.`;
  return <DiagnosticNotes tone="notice" diagnostics={[diagnostic('earlier_rows', words)]} />;
}

interface QuestionProps {
  held: NonNullable<TargetView['held']>;
  dataset: string;
  agreed: boolean;
  onChange(agreed: boolean): void;
}

/** The form does not go on until this is ticked. */
export function DiscardQuestion({ held, dataset, agreed, onChange }: QuestionProps) {
  return (
    <label className="note notice check">
      <input
        type="checkbox"
        ref={(input) => input?.setCustomValidity(agreed ? '' : 'Tick this, or choose Append, Merge or a new dataset.')}
        checked={agreed}
        onChange={(event) => onChange(event.target.checked)}
      />
      {`Discard the ${count(held.rows, 'row')} that ${listed(held.jobs) || 'a job'} published in ${dataset}`}
    </label>
  );
}
