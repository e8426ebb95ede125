import { Choice } from '../../controls/fields.tsx';
import { CheckFields } from './check-fields.tsx';
import { DatasetFields } from './dataset-fields.tsx';
import type { Fields } from './form-state.ts';
import { MergeFields } from './merge-fields.tsx';
import { RejectFields } from './reject-fields.tsx';
import { StorageFields } from './storage-fields.tsx';
import { FORMAT_NAMES, storageOf, type Target, withFormat, withMode } from './target-settings.ts';

const FORMATS = (['parquet', 'csv', 'delta'] as const).map((format) => [format, FORMAT_NAMES[format]] as const);
const MODES = [
  ['replace', 'Replace', 'The result becomes the whole dataset.'],
  ['append', 'Append', 'New files or windows are added, each only once.'],
  ['merge', 'Merge', 'The latest row of each key stays.'],
] as const;

interface StepProps extends Fields {
  windowed: boolean;
  onExisting(target: Target): void;
}

export function TargetStep({ windowed, onExisting, ...fields }: StepProps) {
  const { settings, onChange, held } = fields;
  const { target } = settings;
  return (
    <>
      <DatasetFields target={target} onChange={(next) => onChange({ target: next })} onExisting={onExisting} />
      <Choice
        label="Format"
        value={storageOf(settings, held).format}
        options={FORMATS}
        onChange={(format) => onChange({ target: withFormat(target, format) })}
      />
      <Choice
        label="On each run"
        value={target.mode ?? 'replace'}
        options={MODES}
        onChange={(mode) => {
          const { key, latestBy, target: next } = withMode(settings, mode, windowed);
          onChange({ key, latestBy, target: next });
        }}
      />
      {target.mode === 'merge' && <MergeFields {...fields} />}
      <div>
        <StorageFields {...fields} />
        <CheckFields {...fields} />
        <RejectFields {...fields} />
      </div>
    </>
  );
}
