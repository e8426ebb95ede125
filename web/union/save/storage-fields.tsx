import { DEFAULTS } from '../../../jobs/definition/job.ts';
import { targetSchema } from '../../../jobs/definition/job-schema.ts';
import { count } from '../../../jobs/wording.ts';
import { Check, SelectField } from '../../controls/fields.tsx';
import { goneFrom, NameList } from '../../controls/name-list.tsx';
import { Fold } from './fold.tsx';
import type { Fields } from './form-state.ts';
import { OptionalField } from './optional-field.tsx';
import { storageOf, type Target } from './target-settings.ts';

const PARQUET_COMPRESSIONS = [
  ['', 'The default'],
  ['snappy', 'Snappy'],
  ['zstd', 'Zstandard'],
] as const;
const CSV_COMPRESSIONS = [
  ['', 'The default'],
  ['gzip', 'gzip'],
] as const;
const CHANGED_FILES = [
  ['', 'Stop the run'],
  ['replace', 'Replace the rows that it gave'],
  ['add', 'Add it as a new delivery'],
] as const;

export function StorageFields({ settings, onChange, columns, held }: Fields) {
  const { target } = settings;
  const { compression, keepVersions, keepRemoved, changedFiles, csv } = target;
  const { format, partitionBy } = storageOf(settings, held);
  const change = (next: Partial<Target>) => onChange({ target: { ...target, ...next } });
  // An append that leaves the key out would keep the dataset's folders.
  const noPartitions = held?.target.partitionBy ? [] : undefined;
  const summary = [
    partitionBy.length > 0 && `by ${partitionBy.join(' / ')}`,
    compression,
    csv && 'CSV options',
    typeof keepVersions === 'number' && count(keepVersions, 'version'),
    keepRemoved && `removed parts stay ${keepRemoved}`,
    changedFiles && `${changedFiles} changed files`,
  ];
  return (
    <Fold title="Partitions and storage" summary={summary} wanted={goneFrom(columns, partitionBy).length > 0}>
      <NameList
        label="Partition by"
        names={columns}
        value={partitionBy}
        onChange={(next) => change({ partitionBy: next ?? noPartitions })}
        hint="Each value gets a folder, nested in this order. Choose a day or a country, not an id."
      />
      <div className="row">
        <SelectField<NonNullable<Target['compression']> | ''>
          label="Compression"
          value={compression ?? ''}
          options={format === 'csv' ? CSV_COMPRESSIONS : PARQUET_COMPRESSIONS}
          onChange={(next) => change({ compression: next || undefined })}
        />
        <OptionalField
          label="Versions to keep"
          schema={targetSchema.shape.keepVersions}
          value={keepVersions}
          onChange={(next) => change({ keepVersions: next })}
          placeholder={`${DEFAULTS.keepVersions}`}
        />
      </div>
      {format === 'delta' && (
        <OptionalField
          label="Keep removed parts for"
          schema={targetSchema.shape.keepRemoved}
          value={keepRemoved}
          onChange={(next) => change({ format, keepRemoved: next })}
          placeholder={DEFAULTS.keepRemoved}
          hint="Running queries and time travel need them."
        />
      )}
      {target.mode === 'append' && (
        <SelectField
          label="When an appended file changes"
          value={changedFiles ?? ''}
          options={CHANGED_FILES}
          onChange={(next) => change({ changedFiles: next || undefined })}
        />
      )}
      {csv && (
        <Check label={`Write CSV with ${JSON.stringify(csv)}`} value onChange={() => change({ csv: undefined })} />
      )}
    </Fold>
  );
}
