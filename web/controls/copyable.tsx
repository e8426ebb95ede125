import { type RefObject, useRef, useState } from 'react';
import '../styles/copyable.css';

const OUTCOMES = {
  copied: 'Copied',
  refused: 'The browser does not let this page copy. The text is selected for you.',
};

/** Copies the text that a field shows. `outcome` says how that went, until the text changes. */
export function useCopy(text: string, shown: RefObject<HTMLTextAreaElement | null>) {
  const [last, setLast] = useState<{ text: string; outcome: keyof typeof OUTCOMES }>();

  async function copy(): Promise<void> {
    try {
      // Only a page on HTTPS or on localhost has a clipboard.
      await navigator.clipboard.writeText(text);
      setLast({ text, outcome: 'copied' });
    } catch {
      shown.current?.select();
      setLast({ text, outcome: 'refused' });
    }
  }

  return { copy, outcome: last?.text === text && OUTCOMES[last.outcome] };
}

/** Text that is meant to be pasted elsewhere. */
export function Copyable({ label, text }: { label: string; text: string }) {
  const shown = useRef<HTMLTextAreaElement>(null);
  const { copy, outcome } = useCopy(text, shown);
  return (
    <div className="copyable">
      <textarea ref={shown} aria-label={label} readOnly rows={text.split('\n').length + 1} value={text} />
      <button type="button" aria-label={`Copy ${label}`} onClick={copy}>
        Copy
      </button>
      <small role="status" className="muted">
        {outcome}
      </small>
    </div>
  );
}
