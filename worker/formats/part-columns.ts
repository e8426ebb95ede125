import type { FileColumn, ResultColumn } from '../../jobs/plan/inputs.ts';
import { partitionValueOf } from '../../jobs/records/partition-values.ts';
import { digitsOf, isExact, withEmpties } from '../../jobs/types/column-type.ts';
import { PLAIN_READING } from '../engine/cell-sql.ts';
import type { Published } from '../sources/resolved-file.ts';

/**
 * The columns of a published part in its version's order: those that it stores, and those of its partition folder.
 * With `mayWiden`, a type that was inferred still counts as such.
 */
export function partColumnsOf(stored: FileColumn[], { version, part }: Published, mayWiden: boolean): FileColumn[] {
  const unused = [...stored.entries()].reverse();
  return version.columns.flatMap((known): FileColumn[] => {
    const text = partitionValueOf(part.partitionValues, known.name);
    if (text !== undefined) return [folderColumn(known, text, mayWiden)];
    const next = unused.pop();
    return next ? [storedColumn(known, next[1], next[0], mayWiden)] : [];
  });
}

function folderColumn({ name, type, inferred }: ResultColumn, text: string | null, mayWiden: boolean): FileColumn {
  const whole = text !== null && isExact(type) ? text.replace(/^-?0*|\..*/g, '').length : 0;
  return {
    kind: 'path',
    name,
    type,
    text,
    reading: PLAIN_READING,
    inferred: mayWiden && inferred && text !== null,
    whole,
  };
}

function storedColumn(known: ResultColumn, column: FileColumn, at: number, mayWiden: boolean): FileColumn {
  if (column.kind !== 'typed' && column.kind !== 'known') return column;
  return {
    ...column,
    at,
    type: withEmpties(column.type, known.type),
    inferred: mayWiden && known.inferred && !('empty' in column && column.empty),
    // Without statistics, assume no more digits than an integer has. Each value is still checked when it is converted.
    whole: column.whole ?? Math.min(19, digitsOf(known.type).whole),
  };
}
