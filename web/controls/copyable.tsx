import { useRef, useState } from 'react';
import '../styles/copyable.css';

const OUTCOMES = {
  copied: 'Copied',
  refused: 'The browser does not let this page copy. The text is selected for you.',
};

/** Text that is meant to be pasted elsewhere. */
export function Copyable({ label, text }: { label: string; text: string }) {
  const shown = useRef<HTMLTextAreaElement>(null);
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

  return (
    <div className="copyable">
      <textarea ref={shown} aria-label={label} readOnly rows={text.split('\n').length + 1} value={text} />
      <button type="button" aria-label={`Copy ${label}`} onClick={copy}>
        Copy
      </button>
      <small role="status" className="muted">
        {last?.text === text && OUTCOMES[last.outcome]}
      </small>
    </div>
  );
}
