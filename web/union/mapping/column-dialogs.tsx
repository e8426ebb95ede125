import { useState } from 'react';
import { entryOf, updated } from '../../../jobs/definition/keys.ts';
import { literalOfNumber, literalText } from '../../../jobs/definition/literal.ts';
import { withReferences } from '../../../jobs/definition/rename-column.ts';
import type { Literal } from '../../../jobs/definition/source-schema.ts';
import type { PlanReport } from '../../../jobs/records/reports.ts';
import { parseType, TYPE_NAMES } from '../../../jobs/types/column-type.ts';
import { listed } from '../../../jobs/wording.ts';
import { Dialog } from '../../controls/dialog.tsx';
import { TextField } from '../../controls/fields.tsx';
import { TYPE_SUGGESTIONS } from '../../fixes/keys.ts';
import { editJob, storedDraft } from '../editor.ts';
import { type Column, membersWithout, unusableName } from './columns.ts';

interface ColumnDialogProps {
  plan: PlanReport;
  column: Column;
  onClose(): void;
}

const stated = (key: 'defaults' | 'types', { name }: Column) =>
  literalText(entryOf(storedDraft.get().settings[key], name) as Literal | undefined) ?? '';

export function DefaultDialog({ plan, column, onClose }: ColumnDialogProps) {
  const [value, setValue] = useState(stated('defaults', column));
  const lacking = membersWithout(plan, column);
  const use =
    lacking.length > 0
      ? `Rows from ${listed(lacking)} get this value (${column.type}). Left empty, they get null.`
      : 'Every source has this column now, so no row gets the value. Leave it empty to clear it.';
  function save(): void {
    const literal = column.type === 'text' ? value : literalOfNumber(value);
    editJob((job) => updated(job, ['defaults', column.name], () => (value === '' ? undefined : literal)));
    onClose();
  }
  return (
    <Dialog title={`Add missing data to ${column.name}`} action="OK" onSubmit={save} onClose={onClose}>
      <TextField
        label="Default value"
        value={value}
        onChange={setValue}
        problem={unusableName(column.name)}
        hint={use}
      />
    </Dialog>
  );
}

export function TypeDialog({ column, onClose }: ColumnDialogProps) {
  const [type, setType] = useState(stated('types', column));
  const isUnknown = type !== '' && !parseType(type);
  function save(): void {
    editJob((job) => updated(job, ['types', column.name], () => type || undefined));
    onClose();
  }
  return (
    <Dialog title={`Type of ${column.name}`} action="OK" onSubmit={save} onClose={onClose}>
      <TextField
        label="Type"
        value={type}
        onChange={setType}
        suggestions={TYPE_SUGGESTIONS}
        hint="Left empty, the type comes from the data. A value that does not fit is reported, never changed."
        problem={unusableName(column.name) || (isUnknown && `Choose from ${listed(TYPE_NAMES, 20)}.`)}
      />
    </Dialog>
  );
}

/** Names the column that holds each row's source, or its file. */
export function OriginDialog({ plan, column, onClose }: ColumnDialogProps) {
  const key = plan.definition.sourceColumn === column.name ? 'sourceColumn' : 'fileColumn';
  const [name, setName] = useState(column.name);
  const to = name.trim();
  const isTaken = plan.columns.some((other) => other.name === to && other.name !== column.name);
  // While a source has a column of this name too, what the job says of that name is about the source's.
  const isAlone = plan.columns.filter((other) => other.name === column.name).length === 1;
  function save(): void {
    editJob((job) => ({ ...(isAlone ? withReferences(job, column.name, to) : job), [key]: to }));
    onClose();
  }
  return (
    <Dialog
      title={`Name the ${key === 'sourceColumn' ? 'source' : 'file'} column`}
      action="Rename"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Name"
        value={name}
        onChange={setName}
        onFocus={(event) => event.target.select()}
        problem={(to === '' && 'A column needs a name.') || (isTaken && 'Another column has this name.')}
      />
    </Dialog>
  );
}
