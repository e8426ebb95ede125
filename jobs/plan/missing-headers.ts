import { cleanName, isName } from '../cells/column-names.ts';
import { groupBy } from '../collections.ts';
import type { Union } from '../definition/job.ts';
import type { Source } from '../definition/source-schema.ts';
import { say, setting } from '../diagnostics.ts';
import { must } from '../errors.ts';
import { FileFault } from '../file-findings.ts';
import { listed, quoted } from '../wording.ts';
import type { InputFile } from './inputs.ts';

const keyOf = (name: string) => cleanName(name).toLowerCase();
const keysOf = ({ columns }: InputFile) => columns.map(({ name }) => keyOf(name));

/** A Parquet file, or one with a word above a column of values. */
const hasSureNames = ({ columns }: InputFile) =>
  columns.some(
    (column) => column.kind !== 'cells' || (column.profile.typed > column.profile.untyped && isName(column.name)),
  );

/** The unions that a source lies in, from the outermost, and then the source itself. */
function pathTo(source: Source, from: Source | Union): (Source | Union)[] {
  if (from === source) return [source];
  const below = (from.sources ?? []).flatMap((each) => pathTo(source, each));
  return below.length > 0 ? [from, ...below] : [];
}

/** The names that the job itself takes for names of columns. */
function statedNames(steps: (Source | Union)[]): string[] {
  return steps.flatMap((step) => [
    ...Object.entries(step.rename ?? {}).flat(),
    ...('timezone' in step ? [] : (step.columns ?? step.exclude ?? [])),
  ]);
}

/**
 * The files of a source that are likely later pieces of a split file: as wide as another one, but with none of the
 * source's names in their first row. In a file of nothing but text, only this shows that the row is data.
 */
export function missingHeaders(
  union: Union,
  source: Source,
  inputs: InputFile[],
  remembered: string[],
): { file: string; fault: FileFault }[] {
  if (source.csv?.header !== undefined) return [];
  const files = inputs.filter(({ columns }) => columns.length > 0);
  // No row of data would open two files.
  const alike = [...groupBy(files, (file) => JSON.stringify(keysOf(file))).values()];
  const doubted = new Set(alike.flatMap(([file, twin]) => (twin || hasSureNames(file) ? [] : [file])));
  if (doubted.size === 0 || (files.length === 1 && remembered.length === 0)) return [];
  const steps = pathTo(source, union);
  if (steps.some((step) => step.match === 'position')) return [];

  const known = new Set([...remembered, ...statedNames(steps)].map(keyOf));
  const models = new Map<number, string>();
  const sharesName = (file: InputFile) => keysOf(file).some((key) => known.has(key) && !/^column\d+$/.test(key));
  const trust = (file: InputFile) => {
    doubted.delete(file);
    for (const key of keysOf(file)) known.add(key);
    if (!models.has(file.columns.length)) models.set(file.columns.length, file.label);
  };
  const modelOf = ({ columns }: InputFile) =>
    models.get(columns.length) ?? (columns.length <= remembered.length ? "the source's earlier files" : undefined);
  for (const file of files) if (!doubted.has(file)) trust(file);
  for (const file of doubted) if (sharesName(file) || !modelOf(file)) trust(file);

  return [...doubted]
    .filter((file) => !sharesName(file))
    .map((file) => {
      const cells = listed(file.columns.map(({ name }) => quoted(name)));
      const text = say`seems to have no header: its first row (${cells}) shares no name with ${must(modelOf(file))}. Give files without a header a source of their own, with ${setting('csv.header', false)} and ${setting('rename')}; or set ${setting('csv.header', true)} if these are names.`;
      return { file: file.label, fault: new FileFault(file.label, 'strange_header', text) };
    });
}
