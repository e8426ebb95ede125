import { cleanName } from '../cells/column-names.ts';
import type { Profile } from '../cells/profile.ts';
import { currencyOf, profileOf } from '../cells/profiler.ts';
import { dayOrderIn, interpretColumns } from '../cells/reading.ts';
import { groupBy, only, unique } from '../collections.ts';
import type { CsvOptions } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import { constant } from '../expressions/bind.ts';
import { digitsOf, isExact, TEXT } from '../types/column-type.ts';
import type { Claim } from './claims.ts';
import { borrowedDayOrders } from './day-orders.ts';
import type { Value } from './flow.ts';
import { habitsOf, rememberedHabits } from './habits.ts';
import type { FileColumn, InputFile, Slot, SourceInput, SourceMemory } from './inputs.ts';
import { roundedExample, roundedId } from './rounded-ids.ts';
import { type Context, type Field, type Shape, typeOfWant, type Want } from './shape.ts';

export interface SourceMapping {
  shape: Shape;
  /** For each file, where it keeps each of the source's columns. */
  slots: (Slot | null)[][];
  memory: SourceMemory;
}

const habitKey = (file: InputFile, column: FileColumn) => `${file.delimiter} ${column.name.toLowerCase()}`;

/** The columns that some file writes with a decimal comma, each with that file's delimiter. */
export function commaColumns(inputs: SourceInput[]): Set<string> {
  const hasComma = (column: FileColumn) => column.kind === 'cells' && column.profile.signs.comma;
  return new Set(
    inputs.flatMap(({ files }) =>
      files.flatMap((file) => file.columns.filter(hasComma).map((column) => habitKey(file, column))),
    ),
  );
}

/** The columns of a source that has files, from the columns of those files. */
export function mapSource(
  index: number,
  name: string,
  input: SourceInput,
  csv: CsvOptions,
  { findings }: Context,
  commas = new Set<string>(),
): SourceMapping {
  const remembered = input.memory?.columns ?? [];
  const keyOf = columnKeys([remembered, ...input.files.map((file) => file.columns.map((column) => column.name))]);
  const fields: Field[] = [];
  const places = new Map<string, number>();
  const placeOf = (column: string) => {
    const place = places.get(keyOf(column)) ?? fields.push({ name: column, claims: [] }) - 1;
    places.set(keyOf(column), place);
    return place;
  };
  remembered.forEach(placeOf);

  const shown = dayOrderIn(
    input.files.flatMap((file) => file.columns.flatMap((column) => (column.kind === 'cells' ? [column.profile] : []))),
  );
  const contradicted =
    !shown &&
    input.files.some((file) =>
      file.columns.some((column) => column.kind === 'cells' && column.profile.signs.dmy && !column.profile.signs.text),
    );
  const habits = habitsOf(input);
  if (contradicted && !csv.dateFormat)
    findings.notice(
      `${name} has dates with the day first and dates with the month first. Each column of each file is read in the order that its own dates show.`,
    );
  const dayOrders = borrowedDayOrders(input);
  const unreadable = new Map<number, string>();
  const slots = input.files.map((file) => {
    const profiles = file.columns.map(profileOfColumn);
    const delimiter = file.delimiter ?? ',';
    const earlier = rememberedHabits(input.memory, delimiter);
    const { marks } = habits.find((each) => each.delimiter === delimiter) ?? earlier;
    const readings = interpretColumns(profiles, {
      ...csv,
      delimiter,
      dayOrder: dayOrders.get(file),
      mark: earlier.marks.length > 0 ? only(marks) : undefined,
      commaBeside: file.columns.map((column) => earlier.marks.includes(',') || commas.has(habitKey(file, column))),
    });
    const own: (Slot | null)[] = [];
    for (const [at, column] of file.columns.entries()) {
      const place = placeOf(column.name);
      // A file's own values stand over those of its folder, whose columns come last.
      if (own[place]) continue;
      if (column.kind === 'unreadable') {
        unreadable.set(place, `${column.name} in ${file.label} ${column.why}`);
        continue;
      }
      const cells = { kind: 'cells', column: column.name, profile: must(profiles[at]), ...must(readings[at]) } as const;
      const [slot, claim] = slotAndClaim(column, at, cells, name, file);
      own[place] = slot;
      fields[place]?.claims.push(claim);
    }
    return own;
  });

  const valueFor = (want: Want): Value => {
    if (want.field === 'source') return constant(name, TEXT);
    if (want.field === 'file') return { kind: 'file', type: TEXT };
    const column = must(fields[want.field]).name;
    refuseRoundedIds(must(fields[want.field]), want, findings);
    if (want.forced) allowCurrency(must(fields[want.field]));
    const why = unreadable.get(want.field);
    if (why) findings.conflict(`${why}. Leave it out with "exclude", or write the file with another type.`, { column });
    return {
      kind: 'read',
      column: want.field,
      name: column,
      as: want.type,
      type: typeOfWant(want),
      forced: want.forced,
      fallback: want.fallback,
    };
  };
  return {
    shape: {
      fields,
      unknown: fields.length === 0,
      feeds: (wants) => [{ origin: { kind: 'source', index }, values: wants.map(valueFor), filters: [], checks: [] }],
    },
    slots: slots.map((own) => fields.map((_, place) => own[place] ?? null)),
    memory: {
      columns: fields.map((field) => field.name),
      ...(habits.length > 0 ? { habits } : { dayOrder: input.memory?.dayOrder }),
    },
  };
}

/** Where a column of ids must give whole numbers, a cell that has lost digits fits no type, and so is a bad row. */
function refuseRoundedIds({ name, claims }: Field, { type, forced }: Want, findings: Context['findings']): void {
  if (!isExact(type) || digitsOf(type).scale > 0) return;
  const cells = claims.filter((claim) => claim.kind === 'cells');
  if (!forced && !roundedId(cells)) return;
  const rounded = cells.filter(roundedExample);
  // A claim shares its reading with the slot that its file is read by.
  for (const { reading } of rounded) reading.open = unique([...(reading.open ?? []), 'rounded' as const]);
  const [claim] = rounded;
  if (claim) findings.roundedRows(name, claim, must(roundedExample(claim)));
}

/** Under a declared type a number may have a currency sign, if it is the column's only one. Any other makes a bad row. */
function allowCurrency({ claims }: Field): void {
  const cells = claims.filter((claim) => claim.kind === 'cells');
  const [first] = cells.flatMap(({ profile }) => profile.signs.currency ?? []);
  for (const { reading } of first ? cells : []) reading.currency = currencyOf(must(first).value);
}

/** Names that differ in letter case or in invisible characters are one column, unless some list has both. */
export function columnKeys(lists: string[][]): (name: string) => string {
  const looseKey = (name: string) => cleanName(name).toLowerCase();
  const apart = new Set<string>();
  for (const names of lists) {
    for (const [key, group] of groupBy(new Set(names), looseKey)) if (group.length > 1) apart.add(key);
  }
  return (name) => (apart.has(looseKey(name)) ? name : looseKey(name));
}

function profileOfColumn(column: FileColumn): Profile {
  return column.kind === 'cells' ? column.profile : profileOf(column.kind === 'folder' ? [column.text] : []);
}

function slotAndClaim(
  column: Exclude<FileColumn, { kind: 'unreadable' }>,
  at: number,
  cells: Omit<Extract<Claim, { kind: 'cells' }>, 'source' | 'file'>,
  source: string,
  { label: file }: InputFile,
): [Slot, Claim] {
  if (column.kind === 'cells')
    return [
      { kind: 'cell', at, reading: cells.reading },
      { ...cells, source, file, at },
    ];
  if (column.kind === 'folder')
    return [
      { kind: 'folder', text: column.text, reading: cells.reading },
      { ...cells, source, file },
    ];
  const { type, whole } = column;
  const claim: Claim = column.inferred
    ? { kind: 'inferred', source, file, at, type, whole, firm: column.kind === 'known' && column.firm }
    : { kind: 'declared', source, file, at, type, empty: column.kind === 'typed' && column.empty };
  return [column.kind === 'typed' ? { kind: 'typed', at, type } : { kind: 'cell', at, reading: column.reading }, claim];
}
