import { useMutation } from '@tanstack/react-query';
import type { Source } from '../../jobs/definition/source-schema.ts';
import type { SheetView } from '../../jobs/records/reports.ts';
import { Check, SelectField, TextField } from '../controls/fields.tsx';
import { Problem } from '../controls/states.tsx';
import { api } from '../shell/session.ts';
import { CsvFields } from './csv-fields.tsx';
import { type Card, nameOf } from './draft.ts';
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

/** A dataset stands for all its files. To take some, the source names them by a path. */
function PickFiles({ card: { id, source }, dataset }: { card: Card; dataset: string }) {
  const pick = useMutation({
    mutationFn: () => api().dataset(dataset),
    onSuccess: ({ location }) => editSource(id, { dataset: undefined, path: location, name: nameOf(source) }),
  });
  return (
    <div>
      <button type="button" className="small" onClick={() => pick.mutate()}>
        Read only some of its files
      </button>
      <Problem error={pick.error} />
    </div>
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
      {dataset !== undefined && <PickFiles card={card} dataset={dataset} />}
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
