import { byText } from '../collections.ts';
import { type Column, isExact } from '../types/column-type.ts';
import type { PartitionValues } from './version.ts';

/** What stands for null in a folder's name, as in Hive. */
export const NULL_IN_FOLDER = '__HIVE_DEFAULT_PARTITION__';

/** What Hive escapes in a folder's name, and what a Windows disk or the XML of S3 cannot hold. */
export const UNSAFE_IN_FOLDER = /[\p{Cc}"#%'*/:<=>?[\\\]^{|}\u2028\u2029\ufffe\uffff]/gu;

/** Equal for the parts of one partition folder. */
export const partitionKey = (values: PartitionValues | undefined): string => JSON.stringify(values ?? {});

/** Undefined if the column is stored in the part, and not in its folder's name. */
export const partitionValueOf = (values: PartitionValues | undefined, name: string): string | null | undefined =>
  values && Object.hasOwn(values, name) ? values[name] : undefined;

/** The columns that a part with these values holds itself. */
export const storedColumns = <C extends Column>(columns: C[], values: PartitionValues | undefined): C[] =>
  columns.filter(({ name }) => partitionValueOf(values, name) === undefined);

function compareValues(a: string | null, b: string | null, { type }: Column): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  // The decimals of one column all have the same scale.
  return isExact(type) ? Number(BigInt(a.replace('.', '')) - BigInt(b.replace('.', ''))) : byText(a, b);
}

/** The order of a dataset's partition folders: by their values, with null last. */
export function comparePartitions(a: PartitionValues, b: PartitionValues, columns: Column[]): number {
  for (const column of columns) {
    const order = compareValues(a[column.name] ?? null, b[column.name] ?? null, column);
    if (order !== 0) return order;
  }
  return 0;
}
