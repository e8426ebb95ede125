import type { ReactNode } from 'react';

export type Tone = 'error' | 'notice' | 'info';

export function Note(props: { tone: Tone; action?: ReactNode; children: ReactNode }) {
  return (
    <div className={`note ${props.tone}`} role={props.tone === 'error' ? 'alert' : undefined}>
      <p>{props.children}</p>
      {props.action}
    </div>
  );
}
