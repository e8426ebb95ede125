import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import { plainOptions, SelectField } from '../controls/fields.tsx';
import { withEntry } from './draft.ts';

/** The options that the messages about an ambiguous file name. */
const OPTIONS = [
  ['encoding', 'Encoding', ['utf-8', 'windows-1252', 'windows-1250', 'windows-1251', 'shift_jis', 'gb18030', 'euc-kr']],
  ['delimiter', 'Delimiter', [',', ';', 'tab', '|']],
  ['decimal', 'Decimal mark', ['.', ',']],
  ['dateFormat', 'Date format', ['%d/%m/%Y', '%m/%d/%Y', '%d.%m.%Y', '%d-%m-%Y', '%m-%d-%Y', '%d/%m/%y', '%m/%d/%y']],
] as const;

interface CsvProps {
  csv: CsvOptions | undefined;
  /** A message has asked for one of these options. */
  advised: boolean;
  onChange(csv: CsvOptions | undefined): void;
}

export function CsvFields({ csv, advised, onChange }: CsvProps) {
  const set = (key: string, value: unknown) => onChange(withEntry<unknown>(csv, key, value));
  return (
    <details open={advised || csv !== undefined}>
      <summary>Reading CSV</summary>
      <div className="grid">
        {OPTIONS.map(([key, label, values]) => (
          <SelectField<string>
            key={key}
            label={label}
            value={[csv?.[key] ?? []].flat().join(' or ')}
            options={[['', 'From the file'], ...plainOptions(values)]}
            onChange={(value) => set(key, value || undefined)}
          />
        ))}
        <SelectField<string>
          label="Header"
          value={`${csv?.header ?? ''}`}
          options={[
            ['', 'From the file'],
            ['false', 'None'],
            ...['1', '2', '3', '4', '5', '6'].map((line) => [line, `Line ${line}`] as const),
          ]}
          onChange={(value) => set('header', value ? JSON.parse(value) : undefined)}
        />
      </div>
    </details>
  );
}
