import type { Store } from '../../../infra/store/store.ts';
import { groupBy, sum } from '../../../jobs/collections.ts';
import { diagnostic } from '../../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../../jobs/errors.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import type { FileColumn } from '../../../jobs/plan/inputs.ts';
import { INTEGER, listDepthOf } from '../../../jobs/types/column-type.ts';
import { quoted } from '../../../jobs/wording.ts';
import type { ResolvedFile } from '../../sources/resolved-file.ts';
import type { GroupFacts, Inspection } from '../inspection.ts';
import { type Annotations, annotationsOf, meaningOf } from './annotations.ts';
import type { Decoded } from './decode-sql.ts';
import { type Chunk, chunkPlaces, type Element, type RowGroup } from './footer.ts';
import { readFooter } from './footer-reading.ts';
import { rangeIndexOf } from './pandas.ts';
import { hasInt96, PHYSICAL, REPEATED, storageOf, UnreadableColumn } from './schema.ts';
import { timeBounds, wholeDigits } from './statistics.ts';

export async function inspectParquet(store: Store, file: ResolvedFile, int96?: 'us' | 'ns'): Promise<Inspection> {
  const { columns, groups, metadata } = await readFooter(store, file, file.label);
  if (columns.length > LIMITS.columns)
    throw new UnionyardError(
      'limit',
      diagnostic('too_many_columns', `${file.label} has ${columns.length} columns; the limit is ${LIMITS.columns}.`, {
        file: file.label,
      }),
    );
  const repeated = [...groupBy(columns, ({ name }) => name).values()].find((group) => group.length > 1);
  if (repeated)
    throw new UnionyardError(
      'bad_data',
      diagnostic(
        'repeated_column',
        `${file.label} has two columns named ${quoted(repeated[0].name)}. Write it with different names.`,
        { file: file.label, column: repeated[0].name },
      ),
    );
  const places = chunkPlaces(columns);
  const firstChunk = (group: RowGroup, at: number) => must(group.chunks[places[at]?.[0] ?? 0]);
  const annotations = annotationsOf(metadata, file.label);
  const described = columns.map((column, at) =>
    describe(
      annotations,
      column,
      groups.map((group) => firstChunk(group, at)),
      int96 ?? 'us',
    ),
  );
  const { index, notice } = rangeIndexOf(
    annotations.pandas,
    columns.map(({ name }) => name),
    sum(groups, (group) => group.rows),
  );
  const indexColumns: FileColumn[] = index
    ? [{ kind: 'typed', name: index.name, type: INTEGER, empty: groups.length === 0 }]
    : [];
  // Statistics bound the stored values, and say nothing about decoded ones.
  const units = columns.map((column, at) => (described[at]?.decoded ? undefined : timeUnitOf(column)));
  return {
    format: {
      kind: 'parquet',
      int96: columns.some(hasInt96) ? int96 : undefined,
      decoded: Object.fromEntries(described.flatMap(({ decoded }, at) => (decoded ? [[at, decoded]] : []))),
      index: index && { start: index.start, step: index.step },
    },
    columns: [...described.map(({ column }) => column), ...indexColumns],
    groups: groups.map((group): GroupFacts => {
      const bounds = units.flatMap((unit, at) => {
        const found = unit && timeBounds(firstChunk(group, at), unit);
        return found ? [[at, found] as const] : [];
      });
      const weight = sum(group.chunks, (chunk) => chunk.plainBytes + 8 * Number(chunk.values));
      return {
        rows: group.rows,
        bytes: sum(group.chunks, (chunk) => chunk.end - chunk.start),
        weight,
        times: Object.fromEntries(bounds),
      };
    }),
    bytes: file.size,
    evidence: !int96 && columns.some(hasInt96) ? 'none' : 'whole',
    notices: notice ? [notice] : [],
  };
}

const UNITS_PER_MILLISECOND: Record<string, bigint> = { ms: 1n, us: 1000n, ns: 1_000_000n };

function timeUnitOf(column: Element): bigint | 'days' | undefined {
  if (column.children.length > 0 || column.repetition === REPEATED || column.physical === PHYSICAL.int96)
    return undefined;
  const [, kind, unit = 'us'] = / (date|timestamp)(?:tz)?(?:_(ms|ns))?$/.exec(storageOf(column)) ?? [];
  if (kind === undefined) return undefined;
  return kind === 'date' ? 'days' : UNITS_PER_MILLISECOND[unit];
}

function describe(
  annotations: Annotations,
  element: Element,
  chunks: Chunk[],
  int96: 'us' | 'ns',
): { column: FileColumn; decoded?: Decoded | undefined } {
  const { name } = element;
  try {
    const { type, decoding } = meaningOf(annotations, element, chunks, int96);
    if (listDepthOf(type) > LIMITS.listDepth)
      throw new UnreadableColumn(`has lists more than ${LIMITS.listDepth} deep in each other, which is the limit`);
    const flat = !['list', 'map', 'struct'].includes(type.kind);
    const empty = chunks.every((chunk) => flat && chunk.statistics?.nulls === chunk.values);
    return {
      column: { kind: 'typed', name, type, empty, whole: decoding ? undefined : wholeDigits(chunks, type) },
      decoded: decoding && { name, type, decoding },
    };
  } catch (error) {
    if (error instanceof UnreadableColumn) return { column: { kind: 'unreadable', name, why: error.message } };
    throw error;
  }
}
