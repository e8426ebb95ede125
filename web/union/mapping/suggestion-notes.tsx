import { useMemo, useState } from 'react';
import type { PlanReport } from '../../../jobs/records/reports.ts';
import { listed } from '../../../jobs/wording.ts';
import { Note } from '../../controls/note.tsx';
import { useFirst } from '../../controls/show-more.tsx';
import { editJob } from '../editor.ts';
import { type Column, membersWith, withColumnNamed } from './columns.ts';
import { likelyPairs } from './suggestions.ts';

const PAIRS_AT_FIRST = 2;
const SOURCES_NAMED = 2;

const keyOf = (pair: Column[]) => JSON.stringify(pair.map(({ name }) => name));

export function SuggestionNotes({ plan }: { plan: PlanReport }) {
  const [dismissed, setDismissed] = useState<string[]>([]);
  const pairs = useMemo(() => likelyPairs(plan), [plan]);
  const advised = new Set(plan.notices.flatMap(({ fix }) => (fix?.kind === 'rename' ? [fix.from] : [])));
  const open = pairs.filter((pair) => !dismissed.includes(keyOf(pair)) && !pair.some(({ name }) => advised.has(name)));
  const [shown, more] = useFirst(open, PAIRS_AT_FIRST);
  const placed = (column: Column) => `${column.name} (${listed(membersWith(plan, column), SOURCES_NAMED)})`;
  const mergeButton = (column: Column, into: Column) => (
    <button
      type="button"
      className="small"
      onClick={() => editJob((job) => withColumnNamed(job, plan, column, into.name))}
    >
      Merge into {into.name}
    </button>
  );
  return (
    <>
      {shown.map(([a, b]) => {
        const actions = (
          <div className="fixes">
            {mergeButton(b, a)}
            {mergeButton(a, b)}
            <button type="button" className="small quiet" onClick={() => setDismissed([...dismissed, keyOf([a, b])])}>
              No
            </button>
          </div>
        );
        return (
          <Note key={keyOf([a, b])} tone="info" action={actions}>
            {`Are ${placed(a)} and ${placed(b)} one column?`}
          </Note>
        );
      })}
      {more}
    </>
  );
}
