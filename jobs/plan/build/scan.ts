import { statedFormats } from '../../cells/date-formats.ts';
import type { Profile } from '../../cells/profile.ts';
import { profileOf } from '../../cells/profiler.ts';
import {
  dayOrderIn,
  type Interpretation,
  interpretColumns,
  STANDARD_DIALECT,
  standardReading,
  withFormats,
} from '../../cells/reading.ts';
import { only } from '../../collections.ts';
import type { CsvOptions } from '../../definition/source-schema.ts';
import { must } from '../../errors.ts';
import type { FileColumn, InputFile, Slot, SourceInput, SourceMemory } from '../inputs.ts';
import * as messages from '../messages.ts';
import type { Scan } from '../nodes.ts';
import { frozen } from '../nodes.ts';
import { borrowedDayOrders } from '../typing/day-orders.ts';
import { cellProfiles, habitsOf, rememberedHabits } from '../typing/habits.ts';
import type { Cells, Observation } from '../typing/observations.ts';
import type { BuildContext } from './context.ts';
import { groupNames, noticeDrift } from './drift.ts';
import { headersOf, rememberedHeaders } from './headers.ts';
import type { NameTrace, NamingStep } from './names.ts';
import { namesOnTheWay, traceNames } from './names.ts';

export interface ScannedSource {
  scan: Scan;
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

interface ScanRequest {
  index: number;
  name: string;
  input: SourceInput;
  csv: CsvOptions;
  /** What is going to choose and rename its columns. The last step is the job's. */
  steps: readonly NamingStep[];
}

/** The scan of a source: its columns, from the columns of its files. */
export function buildScan(
  { index, name, input, csv, steps }: ScanRequest,
  { findings, nextId }: BuildContext,
  commas = new Set<string>(),
): ScannedSource {
  const headers = headersOf(input);
  const traces = traceNames(headers.names, steps);
  const groups = groupNames(headers, traces, findings);
  noticeDrift(name, headers, traces, groups, findings);
  const columns = groups.map((group) => ({
    id: nextId(),
    name: must(headers.names[group[0]]),
    aliases: aliasesOf(group.map((place) => must(traces[place]))),
    observations: [] as Observation[],
    unreadable: undefined as string | undefined,
  }));
  const places = new Map(groups.flatMap((group, at) => group.map((place) => [place, at])));
  const placeOf = (column: string) => must(places.get(headers.placeOf(column)));

  const everyProfile = input.files.flatMap(cellProfiles);
  const contradicted = !dayOrderIn(everyProfile) && everyProfile.some(({ signs }) => signs.dmy && !signs.text);
  const habits = habitsOf(input);
  if (contradicted && !csv.dateFormat) findings.notice(messages.bothDayOrders(name));
  const dayOrders = borrowedDayOrders(input);
  const taken = new Map<string, string>();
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
      commaBeside: file.columns.map(
        (column) => earlier.marks.includes(',') || (commas.size > 0 && commas.has(habitKey(file, column))),
      ),
    });
    const own: (Slot | null)[] = [];
    for (const [at, column] of file.columns.entries()) {
      const place = placeOf(column.name);
      if (own[place] && column.kind === 'path') taken.set(column.name, taken.get(column.name) ?? file.label);
      // A file's own values stand over those of its folder, whose columns come last.
      if (own[place]) continue;
      if (column.kind === 'unreadable') {
        must(columns[place]).unreadable = `${column.name} in ${file.label} ${column.why}`;
        continue;
      }
      const isStandard = column.kind === 'cells' && delimiter === STANDARD_DIALECT;
      const { reading, doubt }: Interpretation = isStandard ? { reading: standardReading(csv) } : must(readings[at]);
      const cells: Cells = {
        kind: 'cells',
        source: name,
        file: file.label,
        at,
        column: column.name,
        profile: must(profiles[at]),
        reading,
        doubt,
      };
      const [slot, observation] = slotAndObservation(column, at, cells);
      own[place] = slot && withDateFormats(slot, column, statedFormats(csv.dateFormat));
      must(columns[place]).observations.push(observation);
    }
    return own;
  });
  for (const [column, file] of taken) findings.conflict(messages.pathColumnTaken(column, file));

  return {
    scan: frozen({
      kind: 'scan',
      source: index,
      name,
      files: input.files.length,
      columns,
      unknown: columns.length === 0,
    }),
    slots: slots.map((own) => columns.map((_, place) => own[place] ?? null)),
    memory: {
      columns: headers.names,
      headers: rememberedHeaders(headers),
      renamed: renamedOf(headers.names, traces),
      ...(habits.length > 0 ? { habits } : { dayOrder: input.memory?.dayOrder }),
    },
  };
}

function aliasesOf(traces: NameTrace[]): string[] | undefined {
  if (traces.length > 1) return namesOnTheWay(traces);
  const { name, trail } = must(traces[0]);
  return name === (trail.at(-1) ?? name) ? undefined : [name];
}

function renamedOf(names: string[], traces: NameTrace[]): SourceMemory['renamed'] {
  const pairs = traces.map(({ name, leftOutAt }, at): [string, string | null] => [
    must(names[at]),
    leftOutAt === undefined ? name : null,
  ]);
  return pairs.filter(([written, name]) => written !== name);
}

function profileOfColumn(column: FileColumn): Profile {
  return column.kind === 'cells' ? column.profile : profileOf(column.kind === 'folder' ? [column.text] : []);
}

/** Text in Parquet or in a published dataset is no cell of a feed, but the source may still say how its dates are written. */
function withDateFormats(slot: Slot, column: FileColumn, dateFormats: string[]): Slot {
  const isStoredText = (column.kind === 'typed' || column.kind === 'known') && column.type.kind === 'text';
  if (!isStoredText || dateFormats.length === 0) return slot;
  if (slot.kind === 'typed') return { ...slot, dateFormats };
  return { ...slot, reading: withFormats(slot.reading, dateFormats) };
}

function slotAndObservation(
  column: Exclude<FileColumn, { kind: 'unreadable' }>,
  at: number,
  cells: Cells,
): [Slot | null, Observation] {
  const { source, file, reading } = cells;
  if (column.kind === 'cells') return [{ kind: 'cell', at, reading }, cells];
  if (column.kind === 'absent') return [null, { kind: 'declared', source, file, type: column.type, empty: true }];
  if (column.kind === 'folder')
    return [
      { kind: 'folder', text: column.text, reading },
      { ...cells, at: undefined },
    ];
  if (column.kind === 'path') {
    const { text, type, whole } = column;
    const observation: Observation = column.inferred
      ? { kind: 'inferred', source, file, type, whole }
      : { kind: 'declared', source, file, type, empty: text === null };
    return [{ kind: 'folder', text, reading: column.reading }, observation];
  }
  const { type, whole } = column;
  const observation: Observation = column.inferred
    ? { kind: 'inferred', source, file, at, type, whole, isLiteral: column.kind === 'known' && column.isLiteral }
    : { kind: 'declared', source, file, at, type, empty: column.kind === 'typed' && column.empty };
  return [
    column.kind === 'typed'
      ? { kind: 'typed', at: column.at ?? at, type }
      : { kind: 'cell', at: column.at ?? at, reading: column.reading },
    observation,
  ];
}
