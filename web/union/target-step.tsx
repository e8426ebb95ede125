import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { datasetNameOf } from '../../jobs/definition/dataset-name.ts';
import { keepsRows } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { count } from '../../jobs/wording.ts';
import { Choice, plainOptions, SelectField, TextField } from '../controls/fields.tsx';
import { Note } from '../controls/states.tsx';
import { datasetList, datasetView } from '../datasets/dataset-queries.ts';
import { nameProblem, type Place, PlaceFields } from './place-fields.tsx';

export type Target = NonNullable<Definition['target']> & Place & { dataset: string };

const KINDS = [
  ['new', 'New dataset'],
  ['existing', 'Existing dataset'],
] as const;
const FORMATS = [
  ['parquet', 'Parquet'],
  ['csv', 'CSV'],
  ['delta', 'Delta Lake'],
] as const;
const MODES = [
  ['replace', 'Replace', 'The result becomes the whole dataset. The version before it can be restored.'],
  ['append', 'Append', 'New files or new time windows are added to what is there. Nothing is added twice.'],
] as const;
const MERGE = [
  'merge',
  'Merge',
  'New rows are merged with what is there, and the latest row of each key stays.',
] as const;

export function TargetStep({ target, onChange }: { target: Target; onChange(target: Target): void }) {
  const change = (next: Partial<Target>) => onChange({ ...target, ...next });
  const folder = `${target.workspace}/${target.collection}/`;
  const siblings = (useQuery(datasetList).data ?? []).filter(({ name }) => name.startsWith(folder));
  const published = siblings.flatMap(({ name, kind }) => (kind === 'published' ? name.slice(folder.length) : []));
  const exists = published.includes(target.dataset);
  const [chosen, setChosen] = useState<'new' | 'existing'>();
  const kind = chosen ?? (exists ? 'existing' : 'new');
  const current = useQuery({ ...datasetView(datasetNameOf(target)), enabled: exists }).data;
  const taken = siblings.some(({ name }) => name === datasetNameOf(target));
  return (
    <>
      <PlaceFields place={target} onChange={change} />
      <Choice
        label="Target dataset"
        value={kind}
        options={KINDS}
        onChange={(next) => {
          setChosen(next);
          change({ dataset: '' });
        }}
      />
      {kind === 'new' ? (
        <TextField
          label="Dataset name"
          value={target.dataset}
          onChange={(dataset) => {
            setChosen('new');
            change({ dataset });
          }}
          problem={taken ? 'This collection has a dataset of that name.' : nameProblem(target.dataset)}
          required
        />
      ) : (
        <SelectField
          label="Dataset"
          value={exists ? target.dataset : ''}
          options={[['', 'Choose…'], ...plainOptions(published)]}
          onChange={(dataset) => change({ dataset })}
          hint="Only a dataset that a job has published can be a target. Uploaded files are never changed."
          required
        />
      )}
      <Choice
        label="Format"
        value={target.format ?? 'parquet'}
        options={FORMATS}
        onChange={(format) =>
          change({
            format,
            csv: format === 'csv' ? target.csv : undefined,
            keepRemoved: format === 'delta' ? target.keepRemoved : undefined,
          })
        }
      />
      <Choice
        label="On each run"
        value={target.mode ?? 'replace'}
        options={target.mode === 'merge' ? [...MODES, MERGE] : MODES}
        onChange={(mode) => change({ mode })}
      />
      {exists && current && !keepsRows(target) && (
        <Note tone="notice">{`This replaces the ${count(current.rows ?? 0, 'row')} that ${current.job} published.`}</Note>
      )}
    </>
  );
}
