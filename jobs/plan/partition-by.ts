import { unique } from '../collections.ts';
import { type Diagnostic, diagnostic, mention, say, setting } from '../diagnostics.ts';
import { UnionyardError } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { UNSAFE_IN_FOLDER } from '../records/partition-values.ts';
import { fitsInCell, isFloating, typeName } from '../types/column-type.ts';
import { listed, withCommas } from '../wording.ts';
import { lookUp } from './build/context.ts';
import type { Findings } from './findings.ts';
import type { TypedColumn, TypedNode } from './typed-nodes.ts';

const MOST_NAME_BYTES = 64;
const CHOICE = { fix: setting('target.partitionBy') };

/** The columns of `partitionBy` as the result spells them. */
export function partitionColumnsOf(names: string[], result: TypedNode, findings: Findings): string[] {
  const place = { key: 'target.partitionBy', owner: 'The result' } as const;
  const columns = names.flatMap((name) => lookUp<TypedColumn>(result, name, place, findings) ?? []);
  for (const fault of columns.flatMap((column) => faultOf(column) ?? [])) findings.conflict(fault);
  const distinct = unique(columns);
  if (distinct.length < columns.length)
    findings.conflict(diagnostic('partition_column_repeated', 'target.partitionBy names a column twice.', CHOICE));
  if (distinct.length > 0 && distinct.length === result.columns.length) {
    const words =
      'target.partitionBy names every column, which leaves none for the files in its folders. Leave one out.';
    findings.conflict(diagnostic('only_partition_columns', words, CHOICE));
  }
  return distinct.map(({ name }) => name);
}

function faultOf({ name, type }: TypedColumn): Diagnostic | undefined {
  const place = { column: name };
  if (!fitsInCell(type) || isFloating(type)) {
    const words = say`target.partitionBy names ${name}, whose type ${typeName(type)} cannot name a folder. Text, integers, decimals, booleans, dates and timestamps can. Give it one of those with ${setting('types')}.`;
    return diagnostic('unfit_partition_type', words, place);
  }
  const isSafe = !/^[_.]/.test(name) && name.search(UNSAFE_IN_FOLDER) < 0;
  if (isSafe && new TextEncoder().encode(name).length <= MOST_NAME_BYTES) return undefined;
  const words = say`target.partitionBy names ${name}, which other tools would not find in a folder's name. It must not start with _ or a dot, hold a character such as / = % : or *, or have more than ${String(MOST_NAME_BYTES)} bytes. Give it another name with ${setting('rename')}.`;
  return diagnostic('unfit_partition_name', words, place);
}

export function tooManyFolders(names: string[]): UnionyardError {
  const words = say`The rows of this run have more than ${withCommas(LIMITS.partitionFolders)} values of ${listed(names)}, which is the limit of partition folders for one run. Partition by something coarser, such as a day or a month that ${mention('add')} computes.`;
  return new UnionyardError('limit', diagnostic('too_many_partitions', words, { column: names[0], ...CHOICE }));
}
