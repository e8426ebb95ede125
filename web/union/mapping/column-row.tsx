import { useState } from 'react';
import type { PlanReport } from '../../../jobs/records/reports.ts';
import { Icon } from '../../controls/icon.tsx';
import { DefaultDialog, OriginDialog, TypeDialog } from './column-dialogs.tsx';
import { type Column, formerNamesOf, isAdded, isOnlyDefault } from './columns.ts';
import { ComputedDialog, expressionFor } from './computed-dialog.tsx';
import { RenameDialog } from './rename-dialog.tsx';

const DIALOGS = { default: DefaultDialog, type: TypeDialog, rename: RenameDialog, origin: OriginDialog };

/** `renamed` are the names that the source has for the column, where they are not the column's. */
function SourceCell({ has, renamed }: { has: boolean | undefined; renamed: string }) {
  if (has === undefined) return <span className="no">Added</span>;
  if (!has) return <span className="no">No</span>;
  return (
    <span className="yes clipped" title={renamed || undefined}>
      {renamed || 'Yes'}
    </span>
  );
}

interface RowProps {
  plan: PlanReport;
  column: Column;
  /** Of each member, as `namesInMembers` gives them. */
  names: string[][];
}

export function ColumnRow({ plan, column, names }: RowProps) {
  const [dialog, setDialog] = useState<keyof typeof DIALOGS | 'computed'>();
  const { name, type, sources, kept } = column;
  const expression = expressionFor(plan.definition, name);
  const isLacking = kept && sources.includes(false);
  const isOrigin = isAdded(column) && [plan.definition.sourceColumn, plan.definition.fileColumn].includes(name);
  const formerNames = formerNamesOf(plan.definition, name);
  const value = expression ?? column.default;
  const close = () => setDialog(undefined);
  const ColumnDialog = dialog && dialog !== 'computed' && DIALOGS[dialog];
  const isRenamable = isOrigin || (!isAdded(column) && !isOnlyDefault(column) && expression === undefined);
  return (
    <tr className={kept ? undefined : 'left-out'}>
      <th scope="row" title={name}>
        <span className="column-name">{name}</span>
      </th>
      {[...names.entries()].map(([member, own]) => (
        <td key={member}>
          <SourceCell has={sources[member]} renamed={formerNames.filter((each) => own.includes(each)).join(', ')} />
        </td>
      ))}
      <td>
        <button
          type="button"
          className="type"
          title="Change the type"
          disabled={isOrigin}
          onClick={() => setDialog('type')}
        >
          <span className="clipped">{type}</span>
        </button>
      </td>
      <td className="value" title={value ?? undefined}>
        <span className={expression === undefined ? 'clipped' : 'clipped code'}>
          {value ?? (isLacking && <i className="null">null</i>)}
        </span>
      </td>
      <td className="action">
        <div>
          {!kept && 'Left out'}
          {expression !== undefined && (
            <button type="button" className="link" onClick={() => setDialog('computed')}>
              Edit
            </button>
          )}
          {(isLacking || column.default !== null) && (
            <button type="button" className="link" onClick={() => setDialog('default')}>
              {column.default === null ? 'Add missing data' : 'Change value'}
            </button>
          )}
          {isRenamable && (
            <button
              type="button"
              className="quiet small"
              title={isOrigin ? 'Rename' : 'Rename or merge'}
              aria-label={`Rename ${name}`}
              onClick={() => setDialog(isOrigin ? 'origin' : 'rename')}
            >
              <Icon name="edit" />
            </button>
          )}
        </div>
        {ColumnDialog && <ColumnDialog plan={plan} column={column} onClose={close} />}
        {dialog === 'computed' && <ComputedDialog plan={plan} edited={name} onClose={close} />}
      </td>
    </tr>
  );
}
