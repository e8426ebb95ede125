import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { applyFix } from '../../../jobs/definition/apply-fix.ts';
import { unset } from '../../../jobs/diagnostics.ts';
import { Dialog } from '../../controls/dialog.tsx';
import { api } from '../../shell/session.ts';
import { type Draft, unionOf } from '../draft.ts';
import { editJob } from '../editor.ts';
import { isOnlyDefault } from './columns.ts';
import { beforeOperation } from './operations.ts';

/**
 * Asks before saving about each default whose column no source has any more, since it would fill every row.
 * A job may mean that, so it is not simply dropped.
 */
export function DefaultsGuard({ draft, onClose, children }: { draft: Draft; onClose(): void; children: ReactNode }) {
  const [union] = useState(() => beforeOperation(unionOf(draft) ?? {}));
  const [isAnswered, setAnswered] = useState(union.defaults === undefined);
  const plan = useQuery({
    queryKey: ['plan', union],
    queryFn: ({ signal }) => api().plan(union, signal),
    enabled: !isAnswered,
  });
  const stale = plan.data?.columns.filter(isOnlyDefault) ?? [];
  if (isAnswered) return children;
  if (plan.isPending) return null;
  if (stale.length === 0) return children;

  function clear(): void {
    editJob((job) => stale.reduce((next, { name }) => applyFix(next, unset('defaults', name)), job));
    setAnswered(true);
  }

  const keep = (
    <button type="button" onClick={() => setAnswered(true)}>
      Keep for every row
    </button>
  );
  return (
    <Dialog title="A value without its column" action="Clear and go on" extra={keep} onSubmit={clear} onClose={onClose}>
      {stale.map((column) => (
        <p key={column.name}>
          No source has <strong>{column.name}</strong>, so every row would get its custom value{' '}
          <code>{column.default ?? 'null'}</code>.
        </p>
      ))}
    </Dialog>
  );
}
