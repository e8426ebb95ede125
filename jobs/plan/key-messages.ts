import type { Diagnostic } from '../diagnostics.ts';
import { diagnostic, mention, say, setting, typed } from '../diagnostics.ts';
import { quoted } from '../wording.ts';

// What the passes say about `latest` and `diff`.

export const sourceLacksKey = (column: string, source: string): Diagnostic =>
  diagnostic(
    'missing_key',
    say`key: ${source} has no column ${quoted(column)}, so none of its rows has a key. If it has the column under another name, use ${mention('rename')}.`,
    { source, column, fix: { ...setting('rename', column), source } },
  );

export const latestAsText = (column: string): Diagnostic =>
  diagnostic(
    'latest_as_text',
    say`${column} decides which row is the latest, but is text, in which "9" comes after "100". Give it its type in ${setting('types')}, or add ${typed(column, 'text')} if the order of text is right.`,
    { column },
  );

export const oneSided = (column: string, lacking: string): Diagnostic =>
  diagnostic(
    'one_sided_column',
    say`${lacking} has no column ${column}, so diff takes it for null there. Set ${{ kind: 'keepCommon' }} to compare only shared columns.`,
    { column },
  );

export const diffNameTaken = (column: string): Diagnostic =>
  diagnostic(
    'diff_column_taken',
    say`diff makes a column ${quoted(column)}, and the key has one of that name. Use ${setting('rename')} to give the key's column another.`,
    { column },
  );
