import { useState } from 'react';
import { expressionsOf } from '../../../jobs/definition/expression-rules.ts';
import type { Definition } from '../../../jobs/definition/job-schema.ts';
import { updated, withColumnRenamed, withoutColumn } from '../../../jobs/definition/keys.ts';
import { withReferences } from '../../../jobs/definition/rename-column.ts';
import { FUNCTIONS } from '../../../jobs/expressions/functions.ts';
import { parseExpression } from '../../../jobs/expressions/parse.ts';
import type { PlanReport } from '../../../jobs/records/reports.ts';
import { Dialog } from '../../controls/dialog.tsx';
import { TextField } from '../../controls/fields.tsx';
import { editJob } from '../editor.ts';
import { isAdded, unusableName } from './columns.ts';

export const expressionFor = ({ add }: Definition, name: string): string | undefined =>
  new Map(expressionsOf(add)).get(name);

/** Without `edited`, it adds a column. */
export function ComputedDialog({ plan, edited, onClose }: { plan: PlanReport; edited?: string; onClose(): void }) {
  const [name, setName] = useState(edited ?? '');
  const [text, setText] = useState(expressionFor(plan.definition, edited ?? '') ?? '');
  const columnOf = (wanted: string | undefined) => plan.columns.find((column) => column.name === wanted);
  const own = columnOf(edited);
  // What the job says of a column that the sources have stays with that column.
  const isMade = own !== undefined && isAdded(own);
  const to = name.trim();
  const parsed = text === '' ? undefined : parseExpression(text);
  const isTaken = to !== edited && expressionFor(plan.definition, to) !== undefined;

  function save(): void {
    editJob((job) => {
      const moved = updated(job, ['add'], (add) => withColumnRenamed(add, edited ?? to, to));
      return updated(isMade ? withReferences(moved, own.name, to) : moved, ['add', to], () => text);
    });
    onClose();
  }

  function remove(column: string): void {
    const without = (job: Definition, key: string) => updated(job, [key], (old) => withoutColumn(old, column));
    editJob((job) => (isMade ? ['add', 'types'] : ['add']).reduce(without, job));
    onClose();
  }

  const removal = edited !== undefined && (
    <button type="button" className="danger" onClick={() => remove(edited)}>
      Remove
    </button>
  );
  return (
    <Dialog title="Computed column" action="OK" extra={removal} onSubmit={save} onClose={onClose}>
      <TextField
        label="Name"
        value={name}
        onChange={setName}
        pattern=".*\S.*"
        problem={unusableName(to) || (isTaken && 'Another computed column has this name.')}
        hint={columnOf(to) && !(isMade && to === edited) && `It replaces the values of ${to}.`}
        required
      />
      <TextField
        label="Expression"
        className="code"
        placeholder="round(amount * 1.19, 2)"
        value={text}
        onChange={setText}
        problem={parsed?.kind === 'fault' && parsed.message}
        hint={`Text stands in 'single quotes', and a column's name with spaces in "double quotes".`}
        required
      />
      <details>
        <summary>Functions</summary>
        <code>{[...FUNCTIONS.keys()].sort().join(', ')}</code>
      </details>
    </Dialog>
  );
}
