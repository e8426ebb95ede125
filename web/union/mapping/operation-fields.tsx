import { useState } from 'react';
import { Check, plainOptions, SelectField } from '../../controls/fields.tsx';
import { NameList } from '../../controls/name-list.tsx';
import type { Settings } from '../draft.ts';
import { editSettings } from '../editor.ts';
import { isKeyed, toOperation } from './operations.ts';
import { OptionsDialog, optionsInForce } from './options-dialog.tsx';

const OPERATIONS = [
  ['union', 'Union: all rows'],
  ['distinct', 'Distinct: each row once'],
  ['intersect', 'Intersect: rows in every source'],
  ['intersectAll', 'Intersect, with duplicates'],
  ['except', 'Except: rows only in the first'],
  ['exceptAll', 'Except, with duplicates'],
  ['latest', 'Latest: one row for each key'],
  ['diff', 'Diff: what changed, by key'],
] as const;
const MATCHES = [
  ['name', 'Name'],
  ['nameIgnoreCase', 'Name, in any case'],
  ['position', 'Position'],
] as const;
const KEEPS = [
  ['all', 'All columns'],
  ['common', 'Shared columns'],
] as const;

interface OperationProps {
  settings: Settings;
  /** The names of the columns before the operation, and of those that it gives. */
  stacked: string[];
  result: string[];
}

export function OperationFields({ settings, stacked, result }: OperationProps) {
  const { operation = 'union', match = 'name', keep = 'all', key, latestBy, sourceColumn, fileColumn } = settings;
  const [showsOptions, setShowsOptions] = useState(false);
  const inForce = optionsInForce(settings);
  const ofRows = stacked.filter((name) => name !== sourceColumn && name !== fileColumn);
  return (
    <>
      <SelectField
        label="Operation"
        value={operation}
        options={OPERATIONS}
        onChange={(next) => editSettings(toOperation(settings, next))}
      />
      {isKeyed(operation) && (
        <NameList label="Key" names={{ all: ofRows }} value={key} onChange={(next) => editSettings({ key: next })} />
      )}
      {operation === 'latest' && (
        <SelectField
          label="Latest by"
          value={latestBy ?? ''}
          options={[['', 'The order of the rows'], ...plainOptions(ofRows)]}
          onChange={(next) => editSettings({ latestBy: next || undefined })}
        />
      )}
      <SelectField
        label="Match by"
        value={match}
        options={MATCHES}
        onChange={(next) => editSettings({ match: next })}
      />
      <SelectField label="Keep" value={keep} options={KEEPS} onChange={(next) => editSettings({ keep: next })} />
      <Check
        label="Add a source column"
        value={sourceColumn !== undefined}
        onChange={(on) => editSettings({ sourceColumn: on ? 'source' : undefined })}
      />
      <button type="button" className="link" onClick={() => setShowsOptions(true)}>
        More options
      </button>
      {inForce.length > 0 && <small className="muted in-force">{inForce.join('; ')}</small>}
      {showsOptions && <OptionsDialog settings={settings} columns={result} onClose={() => setShowsOptions(false)} />}
    </>
  );
}
