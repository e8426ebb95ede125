import { useRef, useState } from 'react';
import { writeJobFile } from '../../jobs/definition/job-file.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { useCopy } from './copyable.tsx';
import { Dialog } from './dialog.tsx';
import { readEdited, spanOfLine } from './job-text.ts';
import { Note } from './note.tsx';
import '../styles/mapping.css';

const FEWEST_ROWS = 12;

interface JobFileProps {
  definition: Definition;
  /** With it, the text can be edited. */
  onApply?(edited: Definition): void;
  onClose(): void;
}

export function JobFileDialog({ definition, onApply, onClose }: JobFileProps) {
  const [original] = useState(() => writeJobFile(definition));
  const [text, setText] = useState(original);
  const [faults, setFaults] = useState<Diagnostic[]>([]);
  const shown = useRef<HTMLTextAreaElement>(null);
  const lines = text.split('\n').map((_, at) => at + 1);
  const { copy, outcome } = useCopy(text, shown);

  function goTo(line = 1): void {
    shown.current?.focus({ preventScroll: true });
    shown.current?.setSelectionRange(...spanOfLine(text, line));
    shown.current?.previousElementSibling?.children[line - 1]?.scrollIntoView({ block: 'center' });
  }

  function type(next: string): void {
    setText(next);
    // Nobody is told off for a line that is half typed, but a fault that was shown goes once it is mended.
    if (faults.length > 0) setFaults(readEdited(next).faults);
  }

  function apply(): void {
    const edited = readEdited(text);
    setFaults(edited.faults);
    if (!edited.definition) {
      goTo(edited.faults[0]?.line);
      return;
    }
    if (text !== original) onApply?.(edited.definition);
    onClose();
  }

  const copyButton = (
    <button type="button" onClick={copy}>
      Copy
    </button>
  );
  const notes = faults.map(({ message, line }) => {
    const show = line && (
      <button type="button" className="small" onClick={() => goTo(line)}>
        Go to line {line}
      </button>
    );
    return (
      <Note key={message} tone="error" action={show}>
        {message}
      </Note>
    );
  });
  return (
    <Dialog
      title="Job file"
      action={onApply ? 'Apply' : 'Copy'}
      extra={onApply && copyButton}
      onSubmit={onApply ? apply : copy}
      onClose={onClose}
      unsaved={text !== original}
      notes={outcome && <small className="muted">{outcome}</small>}
    >
      <p className="muted">
        {onApply ? 'Edit it here, or save' : 'Save'} it as <code>job.yaml</code> and run it with{' '}
        <code>unionyard submit job.yaml</code>.
      </p>
      <div className="job-file">
        <ol aria-hidden="true">
          {lines.map((line) => (
            <li key={line} className={faults.some((fault) => fault.line === line) ? 'wrong' : undefined}>
              {line}
            </li>
          ))}
        </ol>
        <textarea
          ref={shown}
          data-first
          aria-label="YAML"
          aria-invalid={faults.length > 0}
          readOnly={!onApply}
          spellCheck={false}
          wrap="off"
          rows={Math.max(FEWEST_ROWS, lines.length + 1)}
          value={text}
          onChange={(event) => type(event.target.value)}
        />
      </div>
      {notes}
    </Dialog>
  );
}
