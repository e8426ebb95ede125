import { type ReactNode, useRef } from 'react';

interface FoldProps {
  title: string;
  /** What is set inside, so that nothing is in force unseen. */
  summary: (string | false | undefined)[];
  /** Something inside needs attention. */
  wanted?: boolean | undefined;
  children: ReactNode;
}

/** Options that most jobs do without. */
export function Fold({ title, summary, wanted, children }: FoldProps) {
  const details = useRef<HTMLDetailsElement>(null);
  const wasWanted = useRef(false);
  // It must not close under the hands of someone who has just mended the fault.
  wasWanted.current ||= Boolean(wanted);
  // A browser cannot point at an invalid field that is folded away.
  const unfold = () => details.current?.setAttribute('open', '');
  return (
    <details ref={details} className="fold" open={wasWanted.current} onInvalidCapture={unfold}>
      <summary>
        {title} <small>{summary.filter(Boolean).join(', ')}</small>
      </summary>
      <div className="stack">{children}</div>
    </details>
  );
}
