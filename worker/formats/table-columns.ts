import type { FileColumn } from '../../jobs/plan/inputs.ts';
import { type Column, fitsInCell, isZoned, typeName } from '../../jobs/types/column-type.ts';
import { PLAIN_READING } from '../engine/cell-sql.ts';
import type { InspectedFile } from './inspection.ts';

/** The columns of a file of a Delta table. The table's schema says which there are, and its log what the partition holds. */
export function tableColumnsOf(file: InspectedFile, schema: Column[]): FileColumn[] {
  const partition = new Map(file.partition);
  // Delta's names are the same in any letter case.
  const places = new Map(file.columns.map(({ name }, at) => [name.toLowerCase(), at]));
  return schema.map(({ name, type }): FileColumn => {
    const text = partition.get(name);
    if (typeof text === 'string') return partitionColumn({ name, type }, text);
    const at = text === null ? undefined : places.get(name.toLowerCase());
    const stored = at === undefined ? undefined : file.columns[at];
    if (!stored) return { kind: 'absent', name, type };
    return stored.kind === 'typed' ? { ...stored, name, at } : { ...stored, name };
  });
}

function partitionColumn({ name, type }: Column, text: string): FileColumn {
  if (!fitsInCell(type))
    return { kind: 'unreadable', name, why: `is a partition of the type ${typeName(type)}, which has no one spelling` };
  // Writers leave the zone out of a time in UTC.
  const lacksZone = isZoned(type) && !/(Z|[+-]\d\d:\d\d)$/.test(text);
  return { kind: 'path', name, type, text: lacksZone ? `${text}Z` : text, reading: PLAIN_READING };
}
