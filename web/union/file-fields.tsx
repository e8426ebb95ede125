import type { Source } from '../../jobs/definition/source-schema.ts';
import type { SheetView } from '../../jobs/records/reports.ts';
import { Check, SelectField, TextField } from '../controls/fields.tsx';
import { CsvFields } from './csv-fields.tsx';
import type { Card } from './draft.ts';
import { editSource } from './editor.ts';
import { EVERY_SHEET } from './uploads.ts';

export function SheetField({ card, sheets }: { card: Card; sheets: SheetView[] }) {
  const { sheet, name } = card.source;

  /** A source that is named after its sheet would otherwise give its rows the name of another. */
  function choose(next: string): void {
    const isNamedAfterSheet = name !== undefined && name === sheet;
    const ownName = next === '' || next === EVERY_SHEET ? undefined : next;
    editSource(card.id, { sheet: next || undefined, name: isNamedAfterSheet ? ownName : name });
  }

  const visible = sheets.filter(({ hidden }) => !hidden);
  return (
    <SelectField<string>
      label="Sheet"
      value={`${sheet ?? ''}`}
      options={[
        ['', visible.length > 1 ? 'Choose a sheet' : 'The one that has data'],
        ...sheets.map(({ name, hidden }) => [name, hidden ? `${name} (hidden)` : name] as const),
        [EVERY_SHEET, 'Every visible sheet, stacked'],
      ]}
      onChange={choose}
    />
  );
}

function versionOf(text: string): number | 'previous' | undefined {
  if (text === 'previous') return text;
  return text ? Number(text) : undefined;
}

export function VersionField({ card }: { card: Card }) {
  return (
    <SelectField<string>
      label="Version"
      value={`${card.source.version ?? ''}`}
      options={[
        ['', 'The current one'],
        ['previous', 'The one before it'],
      ]}
      onChange={(next) => editSource(card.id, { version: versionOf(next) })}
    />
  );
}

/** Which of a plain source's files are read, and how. `files` is empty while none can be read. */
export function FileFields({ card, files }: { card: Card; files: string[] }) {
  const { dataset, path, csv, fromPath, optional, minFiles } = card.source;
  const change = (next: Source) => editSource(card.id, next);
  const isSheet = (file: string) => /\.xls[xm](#|$)/i.test(file);
  const isTyped = (file: string) => /\.(parquet|parq|pq|json|jsonl|ndjson)(\.gz|\.zst)?$/i.test(file);
  const kinds = {
    csv: files.length === 0 || files.some((file) => !isSheet(file) && !isTyped(file)),
    sheets: files.some(isSheet),
  };
  return (
    <>
      <CsvFields csv={csv} kinds={kinds} onChange={(next) => change({ csv: next })} />
      {dataset !== undefined && (
        <TextField
          label="Only these files"
          className="code"
          value={card.source.files ?? ''}
          onChange={(next) => change({ files: next || undefined })}
          hint="Such as *.csv, or *.zip/**/*.csv for some members of archives."
        />
      )}
      {path !== undefined && (
        <TextField
          label="Path"
          className="code"
          value={path}
          onChange={(next) => change({ path: next })}
          hint="End it with *.csv for some files, or with *.zip/**/*.csv for some members of archives."
          required
        />
      )}
      <TextField
        label="Columns from the path"
        className="code"
        placeholder="orders_{day:%Y%m%d}.csv"
        value={fromPath ?? ''}
        onChange={(next) => change({ fromPath: next || undefined })}
      />
      <TextField
        label="Fail with fewer files than"
        type="number"
        min={1}
        value={`${minFiles ?? ''}`}
        onChange={(next) => change({ minFiles: next ? Number(next) : undefined })}
      />
      <Check
        label="It may have no files"
        value={optional ?? false}
        onChange={(on) => change({ optional: on || undefined })}
      />
    </>
  );
}
