import { respeller } from '../../jobs/cells/parsers.ts';
import { withFormats } from '../../jobs/cells/reading.ts';
import { type Read, readsIn } from '../../jobs/expressions/value.ts';
import { type KeyValue, type Projection, readsOf } from '../../jobs/plan/flow.ts';
import type { Slot } from '../../jobs/plan/inputs.ts';
import { isTemporal, TEXT } from '../../jobs/types/column-type.ts';
import { PLAIN_READING, requestOf } from './cell-sql.ts';
import { rendered } from './render-sql.ts';
import { ALWAYS, alwaysFits, type Branches, branch, caseOf, cast, fitsOf, literal } from './sql.ts';
import { NULL_KEY, type Scope, typedBranches, valueSql } from './value-sql.ts';

// A scan has a file's columns as f0, f1, … and the file's place in the list as `_file`.

/** One value for each file of the scan. */
export function perFile(values: string[]): string {
  return new Set(values).size === 1 ? (values[0] ?? 'NULL') : `[${values.join(', ')}][_file + 1]`;
}

function withStatedDates(read: Read, formats: string[] | undefined): Read {
  const applies = formats && read.forced && !read.reading && isTemporal(read.as);
  return applies ? { ...read, reading: withFormats(PLAIN_READING, formats) } : read;
}

/** The values of files that keep their columns alike. They may differ in their names and their folders' values. */
export function fileScope(files: { file: { label: string }; slots: (Slot | null)[] }[]): Scope {
  const slotOf = (read: Read) => files[0]?.slots[read.column];
  const folderTexts = (read: Read) =>
    files.map(({ slots }) => slots[read.column]).map((own) => (own?.kind === 'folder' ? own.text : null));
  const perFileText = (texts: (string | null)[]) => perFile(texts.map((text) => cast(literal(text), TEXT)));
  return {
    file: perFile(files.map(({ file }) => literal(file.label))),
    read(read) {
      const slot = slotOf(read);
      if (!slot) return typedBranches(cast(literal(read.fallback ?? null), read.as), read.as, read);
      if (slot.kind === 'typed')
        return typedBranches(`f${slot.at}`, slot.type, withStatedDates(read, slot.dateFormats));
      const spelt = folderTexts(read).map(respeller(requestOf(read, slot.reading)));
      const fits = perFile(spelt.map((text) => String(text !== undefined)));
      return [branch(fits, cast(perFileText(spelt.map((text) => text ?? null)), read.type))];
    },
    shown(read) {
      const slot = slotOf(read);
      return slot?.kind === 'typed' ? rendered(`f${slot.at}`, slot.type) : perFileText(folderTexts(read));
    },
  };
}

/** The values of an operation's result. */
export const resultScope: Scope = {
  file: 'NULL',
  shown: () => 'NULL',
  read: (read): Branches => [branch(ALWAYS, cast(`c${read.column}`, read.type))],
};

export const selectList = ({ values }: Projection, scope: Scope): string[] =>
  values.map((value, at) => `${valueSql(value, scope)} AS c${at}`);
export const keepSql = ({ filters }: Projection, scope: Scope): string =>
  filters.map((filter) => `(${valueSql(filter, scope)})`).join(' AND ') || 'true';

const isNullSql = ({ value }: KeyValue, scope: Scope) => `(${valueSql(value, scope)}) IS NULL`;

/** Branches that end the query at a row with a null in its key. */
export const nullKeyBranches = ({ keys = [] }: Projection, scope: Scope): Branches =>
  keys.map((key) => branch(isNullSql(key, scope), `error(${literal(NULL_KEY + key.name)})`));

export interface BadRowTests {
  /** Each read that can fail, once, and then each column of the key. */
  reads: { read: Read | KeyValue; fits: string }[];
  /** True for a row that is bad whatever the filters say. Absent, if none can be. */
  early: string | undefined;
  /** True for a row that is bad only if the filters keep it. */
  late: string | undefined;
}

export function badRowTestsOf(projection: Projection, scope: Scope): BadRowTests {
  const fallible = (reads: Read[]) =>
    new Map(reads.flatMap((read) => (alwaysFits(scope.read(read)) ? [] : [[fitsOf(scope.read(read)), read] as const])));
  const all = fallible(readsOf(projection));
  const early = fallible([...projection.checks, ...readsIn(projection.filters)]);
  const anyMisfit = (tests: string[]) => (tests.length > 0 ? `NOT (${tests.join(' AND ')})` : undefined);
  const keys = (projection.keys ?? []).map((key) => ({ read: key, fits: `NOT (${isNullSql(key, scope)})` }));
  const misfit = anyMisfit([...all.keys()].filter((test) => !early.has(test)));
  const nullKey = anyMisfit(keys.map(({ fits }) => fits));
  return {
    reads: [...[...all].map(([fits, read]) => ({ read, fits })), ...keys],
    early: anyMisfit([...early.keys()]),
    // A key is computed only from values that fit.
    late: misfit && nullKey ? caseOf([branch(misfit, 'true')], nullKey) : (misfit ?? nullKey),
  };
}
