import type { ByteRange } from '../../infra/store/store.ts';
import type { CellOptions, Profile } from '../../jobs/cells/profile.ts';
import type { Operation, Projection } from '../../jobs/plan/flow.ts';
import type { Slot } from '../../jobs/plan/inputs.ts';
import type { Slice } from '../engine/exchange-files.ts';
import type { Losses } from '../engine/lost-rows.ts';
import type { FileFormat } from '../formats/inspection.ts';
import type { InputFile } from '../sources/archives/member.ts';

// What a task reads: streams of rows, each from pieces of files or from an operation.

export interface TaskFile extends InputFile {
  label: string;
  movesTo?: string | undefined;
  format: FileFormat;
  /** How many columns it has. */
  width: number;
  /** Equal for files that the engine may read in one go. */
  scanKey: string;
}

/** What some of a file's rows showed, and the options under which they were looked at. */
export interface Sample {
  profiles: Profile[];
  options: CellOptions;
}

/** A file, or a stretch of one. */
export interface Piece {
  file: TaskFile;
  /** For each column of its source, where this file has it. Null, where the file lacks it. */
  slots: (Slot | null)[];
  /** Its place among all the pieces that a stage reads. */
  ordinal: number;
  /** Of a CSV file that was cut. */
  range?: ByteRange | undefined;
  /** Of a Parquet file: the row groups from `from` up to `before`, and their rows. */
  groups?: { from: number; before: number; firstRow: number; rows: number; all: boolean } | undefined;
  /** Of those row groups, it has only these `rows` from `first` on. The others belong to other pieces. */
  share?: { first: number; rows: number } | undefined;
  /** Rows to leave out, each from the first up to the second number: those of a batch that is being replaced. */
  drop?: [number, number][] | undefined;
  /** More rows to leave out, numbered among those that `drop` leaves. */
  lost?: Losses | undefined;
  batch?: string | undefined;
  /** Of rows that a merge has written aside: the input files of those that are read, in order. */
  cameFrom?: { file: string | undefined; rows: number }[] | undefined;
  /** Only this many rows are read, for a preview. */
  take?: number | undefined;
  /** What its plan has only guessed: its types, from a sample, and where it is cut. A surprise means planning again. */
  guesses?: { sample?: Sample | undefined; cuts?: boolean | undefined } | undefined;
}

/** Rows of one bucket, from one task. */
export interface Bucket extends Slice {
  bucket: number;
  rows: number;
}

export interface FileStream {
  kind: 'files';
  projection: Projection;
  /** Which input of an operation it is, from 0. */
  side: number;
  source: number;
  /** What to do with a bad row. */
  badRows: 'fail' | 'collect' | 'skip';
  pieces: Piece[];
}

export interface OperationStream {
  kind: 'operation';
  projection: Projection;
  side: number;
  ordinal: number;
  operation: Operation;
  /** All of the input, which is plain Parquet if it is read `inPlace`; or one bucket of the exchange. */
  input: { streams: Stream[]; inPlace?: true | undefined } | { buckets: Bucket[] };
}

export type Stream = FileStream | OperationStream;

/** With those that operations read. */
export function fileStreams(streams: Stream[]): FileStream[] {
  return streams.flatMap((stream) => {
    if (stream.kind === 'files') return [stream];
    return 'streams' in stream.input ? fileStreams(stream.input.streams) : [];
  });
}

export function bucketsIn(streams: Stream[]): Bucket[] {
  return streams.flatMap((stream) => {
    if (stream.kind === 'files') return [];
    return 'streams' in stream.input ? bucketsIn(stream.input.streams) : stream.input.buckets;
  });
}

/** A stream for each of its pieces. */
export const pieceByPiece = (stream: FileStream): (FileStream & { pieces: [Piece] })[] =>
  stream.pieces.map((piece) => ({ ...stream, pieces: [piece] }));
