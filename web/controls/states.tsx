import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { explain, hasCode } from '../../jobs/errors.ts';
import { DiagnosticNotes } from '../fixes/diagnostic-note.tsx';

export function Problem({ error, retry }: { error: Error | null | undefined; retry?: () => void }) {
  const again = retry && (
    <button type="button" onClick={() => retry()}>
      Try again
    </button>
  );
  return error && <DiagnosticNotes tone="error" diagnostics={explain(error).diagnostics} action={again} />;
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      <p className="muted">{children}</p>
    </div>
  );
}

/** Shows an answer once it is there. When a refresh fails, the last answer stays below the error, unless the thing is gone. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children(data: T): ReactNode }) {
  return (
    <>
      <Problem error={query.error} retry={query.refetch} />
      {query.data !== undefined && !hasCode(query.error, 'not_found') && children(query.data)}
      {query.isPending && (
        <div className="loading" role="status" aria-label="Loading">
          <i />
          <i />
          <i />
        </div>
      )}
    </>
  );
}
