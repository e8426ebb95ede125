import { digestOf } from '../../infra/catalog/digest.ts';
import type { Store } from '../../infra/store/store.ts';
import { emptyProfile } from '../../jobs/cells/profile.ts';
import { cellOptionsIn } from '../../jobs/cells/reading.ts';
import { sum } from '../../jobs/collections.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import type { Origin } from '../../jobs/plan/flow.ts';
import { tableOfRows } from '../../jobs/plan/inline-rows.ts';
import type { Slot } from '../../jobs/plan/inputs.ts';
import type { Part } from '../../jobs/records/version.ts';
import { inlineFormat } from '../formats/csv/own-files.ts';
import type { SplitRequest } from '../formats/format.ts';
import type { FileFormat, GroupFacts, InspectedFile } from '../formats/inspection.ts';
import { formatOf } from '../formats/registry.ts';
import type { Piece, Sample, TaskFile } from '../tasks/streams.ts';
import { FILE_BYTES, pieceSizeFor, type Sizing } from './partition.ts';

export interface SizedPiece extends Omit<Piece, 'ordinal'> {
  /** What there is to read, and about what that takes in memory. */
  bytes: number;
  weight: number;
  /** For a piece of the target: the batches of the rows that stay. */
  holds?: Part['batches'] | undefined;
}

export interface Cutting {
  store: Store;
  sizing: Sizing;
  /** Of all the files that are read together. Without it, none is cut. */
  totalBytes?: number | undefined;
  /** A guess at where CSV records start has proved wrong. */
  exact: boolean;
  signal?: AbortSignal | undefined;
}

/** The pieces of a file, and how many of its rows need not be read because a filter rules them out. */
export interface Cut {
  pieces: SizedPiece[];
  skipped: number;
}

type Window = Extract<Origin, { kind: 'source' }>['window'];

function taskFileOf(file: InspectedFile, format: FileFormat, slots: (Slot | null)[]): TaskFile {
  const { location, size, stamp, label, movesTo, member, columns } = file;
  const scanKey = digestOf([
    formatOf(file).scanKey(file),
    slots.map((slot) => (slot?.kind === 'folder' ? slot.reading : slot)),
  ]);
  return { location, size, stamp, label, movesTo, member, format, width: columns.length, scanKey };
}

function sampleOf({ evidence, columns, dialect, csv }: InspectedFile): Sample | undefined {
  if (evidence !== 'sample') return undefined;
  const profiles = columns.map((column) => (column.kind === 'cells' ? column.profile : emptyProfile()));
  return { profiles, options: cellOptionsIn(dialect, csv) };
}

function windowIn(slots: (Slot | null)[], window: Window): SplitRequest['window'] {
  const slot = window && !window.read.forced ? slots[window.read.column] : undefined;
  return slot?.kind === 'typed'
    ? { at: slot.at, from: window?.from ?? -Infinity, before: window?.before ?? Infinity }
    : undefined;
}

export async function piecesOf(
  inspected: InspectedFile,
  slots: (Slot | null)[],
  window: Window,
  cutting: Cutting,
): Promise<Cut> {
  if (!inspected.format) return { pieces: [], skipped: 0 };
  const { totalBytes, sizing } = cutting;
  const step = totalBytes === undefined ? undefined : pieceSizeFor(inspected.bytes, totalBytes, sizing);
  const { stretches, skipped } = await formatOf(inspected).split(inspected, {
    ...cutting,
    step,
    window: windowIn(slots, window),
  });
  const file = taskFileOf(inspected, inspected.format, slots);
  const sample = sampleOf(inspected);
  const pieces = stretches.map((stretch) => {
    const guesses = { sample, cuts: stretch.range && !cutting.exact && !formatOf(inspected).cutsExactly };
    return { ...stretch, bytes: stretch.bytes + FILE_BYTES, file, slots, guesses };
  });
  return { pieces, skipped };
}

/** The piece with only its file's row groups from `from` up to `before`. */
export function withGroups(piece: SizedPiece, facts: GroupFacts[], from: number, before: number): SizedPiece {
  const groups = facts.slice(from, before);
  const firstRow = sum(facts.slice(0, from), ({ rows }) => rows);
  return {
    ...piece,
    bytes: sum(groups, ({ bytes }) => bytes) + FILE_BYTES,
    weight: sum(groups, ({ weight }) => weight),
    groups: { from, before, firstRow, rows: sum(groups, ({ rows }) => rows), all: groups.length === facts.length },
  };
}

export function inlinePieces(name: string, rows: NonNullable<Source['rows']>, slots: (Slot | null)[]): SizedPiece[] {
  const { columns, cells } = tableOfRows(rows);
  const stamp = digestOf(rows);
  const file = {
    location: name,
    label: name,
    size: 0,
    stamp,
    format: inlineFormat(
      columns.map((column) => column.name),
      cells,
    ),
    width: columns.length,
    scanKey: stamp,
  };
  return cells.length > 0 ? [{ file, slots, bytes: FILE_BYTES, weight: FILE_BYTES }] : [];
}
