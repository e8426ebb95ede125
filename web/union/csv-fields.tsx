import { type CsvOptions, csvSchema } from '../../jobs/definition/source-schema.ts';
import { Check, plainOptions, SelectField, TextField } from '../controls/fields.tsx';
import { withEntry } from './draft.ts';
import { ListField } from './list-field.tsx';

const FROM_FILE = ['', 'From the file'] as const;
const CHOICES = [
  ['encoding', 'Encoding', ['utf-8', 'windows-1252', 'windows-1250', 'windows-1251', 'shift_jis', 'gb18030', 'euc-kr']],
  ['delimiter', 'Delimiter', [',', ';', 'tab', '|']],
  ['decimal', 'Decimal mark', ['.', ',']],
] as const;
const DATE_FORMATS = ['%d/%m/%Y', '%m/%d/%Y', '%d.%m.%Y', '%d-%m-%Y', '%m-%d-%Y', '%d/%m/%y', '%m/%d/%y', '%Y%m%d'];
const HEADERS = [
  FROM_FILE,
  ['true', 'As found, however it looks'],
  ['false', 'None'],
  ...Array.from({ length: 20 }, (_, at) => [`${at + 1}`, `Line ${at + 1}`] as const),
] as const;
const QUOTES = [FROM_FILE, ['true', 'Enclose cells'], ['false', 'Are ordinary characters']] as const;

interface CsvProps {
  csv: CsvOptions | undefined;
  onChange(csv: CsvOptions | undefined): void;
}

const withOption = (csv: CsvOptions | undefined, key: keyof CsvOptions, value: unknown) =>
  withEntry<unknown>(csv, key, value);
const problemOf = (csv: CsvOptions | undefined, key: keyof CsvOptions) => {
  const message = csvSchema.shape[key].safeParse(csv?.[key]).error?.issues[0]?.message;
  return message && `It ${message}.`;
};

export function DateFormatField({ label, csv, onChange }: CsvProps & { label: string }) {
  return (
    <ListField
      label={label}
      className="code"
      placeholder="%d.%m.%Y"
      separator=" or "
      suggestions={DATE_FORMATS}
      values={[csv?.dateFormat ?? []].flat()}
      onChange={(formats) => onChange(withOption(csv, 'dateFormat', formats.length > 1 ? formats : formats[0]))}
      problem={problemOf(csv, 'dateFormat')}
    />
  );
}

/** The options of a source's `csv` that bear on its kinds of files. Some also apply to sheets and to JSON. */
export function CsvFields({ csv, onChange, kinds }: CsvProps & { kinds: { csv: boolean; sheets: boolean } }) {
  const set = (key: keyof CsvOptions, value: unknown) => onChange(withOption(csv, key, value));
  const parsed = (text: string) => (text ? JSON.parse(text) : undefined);
  return (
    <>
      <div className="grid">
        {kinds.csv &&
          CHOICES.map(([key, label, values]) => (
            <SelectField<string>
              key={key}
              label={label}
              value={csv?.[key] ?? ''}
              options={[FROM_FILE, ...plainOptions(values)]}
              onChange={(value) => set(key, value || undefined)}
            />
          ))}
        <DateFormatField label="Date format" csv={csv} onChange={onChange} />
        <ListField
          label="Values that mean null"
          placeholder="n/a; -"
          separator=";"
          values={csv?.nulls ?? []}
          onChange={(nulls) => set('nulls', nulls.length > 0 ? nulls : undefined)}
        />
        {(kinds.csv || kinds.sheets) && (
          <>
            <SelectField<string>
              label="Header"
              value={`${csv?.header ?? ''}`}
              options={HEADERS}
              onChange={(value) => set('header', parsed(value))}
            />
            <TextField
              label="Lines of footer"
              type="number"
              min={0}
              max={1000}
              value={`${csv?.footer ?? ''}`}
              onChange={(value) => set('footer', value ? Number(value) : undefined)}
            />
          </>
        )}
        {kinds.csv && (
          <>
            <SelectField<string>
              label="Quotes"
              value={`${csv?.quotes ?? ''}`}
              options={QUOTES}
              onChange={(value) => set('quotes', parsed(value))}
            />
            <TextField
              label="Comments start with"
              value={csv?.comment ?? ''}
              onChange={(value) => set('comment', value || undefined)}
              problem={problemOf(csv, 'comment')}
            />
          </>
        )}
      </div>
      {kinds.csv && (
        <>
          <Check
            label="A backslash escapes a quote"
            value={csv?.escape !== undefined}
            onChange={(on) => set('escape', on ? 'backslash' : undefined)}
          />
          <Check
            label="Fill short rows with nulls"
            value={csv?.shortRows !== undefined}
            onChange={(on) => set('shortRows', on ? 'pad' : undefined)}
          />
        </>
      )}
    </>
  );
}
