import { TEXT } from '../../../jobs/types/column-type.ts';
import { Vector } from './column-reader.ts';
import type { AnyRows } from './rows.ts';

/** They follow a row's own columns where only the engine can tell whether the row is bad. */
export const TRACE_COLUMNS = ['line', 'text'].map((name) => ({ name, type: TEXT }));

/** Each row's line and text, as `TRACE_COLUMNS` has them. */
export function traceOf(rows: AnyRows): Vector[] {
  return [vectorOf(rows, (row) => String(rows.lineOf(row))), vectorOf(rows, (row) => rows.textOf(row))];
}

function vectorOf({ block, count }: AnyRows, textOf: (row: number) => string): Vector {
  const vector = new Vector();
  vector.ranges = new Int32Array(2 * count);
  for (let row = 0; row < count; row++) {
    vector.ranges[2 * row] = block.length;
    block.append(Buffer.from(textOf(row)));
    vector.ranges[2 * row + 1] = block.length;
  }
  return vector;
}
