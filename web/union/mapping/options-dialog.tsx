import { useState } from 'react';
import { namesColumn } from '../../../jobs/definition/keys.ts';
import { Dialog } from '../../controls/dialog.tsx';
import { Check, SelectField } from '../../controls/fields.tsx';
import { NameList } from '../../controls/name-list.tsx';
import { rejectsFor, type Settings } from '../draft.ts';
import { editSettings, storedDraft } from '../editor.ts';
import { isKeyed } from './operations.ts';

const TIES = [
  ['last', 'The last row wins'],
  ['first', 'The first row wins'],
] as const;

/** What is set behind the dialog, so that nothing is in force unseen. */
export function optionsInForce({ orderBy, strict, ties, nullKeys, errorsInto }: Settings): string[] {
  const words = [
    Array.isArray(orderBy) && `ordered by ${orderBy.join(', ')}`,
    orderBy === 'none' && 'never ordered',
    strict && 'strict',
    ties === 'first' && 'the first row wins a tie',
    nullKeys && 'null keys are kept',
    errorsInto && `bad rows go to ${errorsInto}`,
  ];
  return words.filter((each) => typeof each === 'string');
}

export function OptionsDialog(props: { settings: Settings; columns: string[]; onClose(): void }) {
  const { settings, columns, onClose } = props;
  const [changed, setChanged] = useState<Settings>({});
  const set = (change: Settings) => setChanged({ ...changed, ...change });
  const { operation, orderBy, fileColumn, strict, ties, nullKeys, errorsInto, target } = { ...settings, ...changed };
  const order = Array.isArray(orderBy) ? orderBy : [];
  const unordered = columns.filter((name) => !namesColumn(order, name));
  const merges = target?.mode === 'merge';
  const rejects = settings.errorsInto ?? rejectsFor(storedDraft.get());

  function save(): void {
    editSettings(changed);
    onClose();
  }

  return (
    <Dialog title="More options" action="OK" onSubmit={save} onClose={onClose}>
      <NameList
        label="Order by"
        names={{ all: unordered.flatMap((name) => [name, `${name} desc`]) }}
        value={order}
        onChange={(next) => set({ orderBy: next })}
      />
      {order.length === 0 && (columns.includes('_time') || orderBy === 'none') && (
        <Check
          label="Newest first, by _time"
          value={orderBy !== 'none'}
          onChange={(on) => set({ orderBy: on ? undefined : 'none' })}
        />
      )}
      {operation === 'latest' && !merges && (
        <SelectField
          label="On a tie"
          value={ties ?? 'last'}
          options={TIES}
          onChange={(next) => set({ ties: next === 'last' ? undefined : next })}
        />
      )}
      {isKeyed(operation) && !merges && (
        <Check
          label="Keep rows with a null in the key"
          value={nullKeys === 'keep'}
          onChange={(on) => set({ nullKeys: on ? 'keep' : undefined })}
        />
      )}
      <Check
        label="Add a column with each row's file"
        value={fileColumn !== undefined}
        onChange={(on) => set({ fileColumn: on ? (settings.fileColumn ?? 'file') : undefined })}
      />
      <Check
        label="Refuse any difference in names, order or types"
        value={strict ?? false}
        onChange={(on) => set({ strict: on || undefined })}
      />
      <Check
        label={`Set bad rows aside in ${rejects}`}
        value={errorsInto !== undefined}
        onChange={(on) => set(on ? { errorsInto: rejects } : { errorsInto: undefined, badFiles: undefined })}
      />
    </Dialog>
  );
}
