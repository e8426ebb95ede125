import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useDeferredValue, useState } from 'react';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { count } from '../../jobs/wording.ts';
import { Check, Search, SelectField } from '../controls/fields.tsx';
import { Sample } from '../controls/sample.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { api } from '../shell/session.ts';
import { draftOf, type Settings, withSettings } from './draft.ts';
import { edit, usePlan } from './editor.ts';
import { MappingTable } from './mapping-table.tsx';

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

const set = (change: Settings) => edit((draft) => withSettings(draft, change));

function Operation({ union }: { union: Definition }) {
  const { operation = 'union', match = 'name', keep = 'all', sourceColumn, errorsInto } = union;
  return (
    <>
      <SelectField
        label="Operation"
        value={operation}
        options={OPERATIONS}
        onChange={(next) => set({ operation: next })}
      />
      <SelectField label="Match by" value={match} options={MATCHES} onChange={(next) => set({ match: next })} />
      <SelectField label="Keep" value={keep} options={KEEPS} onChange={(next) => set({ keep: next })} />
      <Check
        label="Add a source column"
        value={sourceColumn !== undefined}
        onChange={(on) => set({ sourceColumn: on ? 'source' : undefined })}
      />
      {errorsInto && (
        <Check label={`Set bad rows aside in ${errorsInto}`} value onChange={() => set({ errorsInto: undefined })} />
      )}
    </>
  );
}

function Preview({ union }: { union: Definition }) {
  const preview = useQuery({
    queryKey: ['preview', union],
    queryFn: ({ signal }) => api().preview(union, signal),
    placeholderData: keepPreviousData,
  });
  return (
    <div className="fill" aria-busy={preview.isPlaceholderData}>
      <Loaded query={preview}>{(sample) => <Sample {...sample} />}</Loaded>
    </div>
  );
}

export function UnionPanel({ union }: { union: Definition }) {
  const plan = usePlan(union);
  const [typed, setTyped] = useState('');
  const search = useDeferredValue(typed);
  const { columns = [], conflicts = [], certain = true, definition } = plan.data ?? {};
  const unfold = () =>
    edit((draft) => {
      const { name, target, schedule, parallelism, cores } = draft.settings;
      const kept = { name, target: { ...target, ...definition?.target }, schedule, parallelism, cores };
      return draftOf({ ...definition, ...kept });
    });
  return (
    <div className="union-panel">
      <div className="operation">
        {union.query === undefined ? (
          <Operation union={union} />
        ) : (
          <>
            <code className="grow query">{union.query}</code>
            <button type="button" disabled={!definition} onClick={unfold}>
              Turn the query into sources
            </button>
          </>
        )}
      </div>
      <section aria-label="Columns" aria-busy={plan.isPlaceholderData}>
        <header>
          <h2>Column mapping</h2>
          <small className="muted grow">
            {count(columns.length, 'column')}
            {!certain && '; types are from the first rows, and the run checks every value'}
          </small>
          {columns.length > 12 && <Search label="Find a column" value={typed} onChange={setTyped} />}
        </header>
        <Loaded query={plan}>{(report) => <MappingTable plan={report} search={search} />}</Loaded>
      </section>
      <section aria-label="Preview">
        <header>
          <h2>Preview</h2>
          <small className="muted">A sample, made from the first rows of each source</small>
        </header>
        {conflicts.length > 0 || plan.isError ? (
          <Empty title="No preview yet">Settle what is marked in red first.</Empty>
        ) : (
          <Preview union={union} />
        )}
      </section>
    </div>
  );
}
