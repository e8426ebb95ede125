import { must } from '../../../jobs/errors.ts';
import type { PartitionValues } from '../../../jobs/records/version.ts';
import { type Column, isZoned } from '../../../jobs/types/column-type.ts';
import type { Row } from '../../engine/engine.ts';
import { rendered } from '../../engine/render-sql.ts';
import { PIECE_OF_PLACE } from '../../engine/row-places.ts';
import { askStreams } from '../query-streams.ts';
import type { TaskResult } from '../results.ts';
import { type PartSink, partitionPlaces, type Task } from '../task.ts';
import type { Workbench } from '../workbench.ts';

/** A value as its folder spells it. It leaves the engine in hex, since a byte order mark at its start would get lost. */
export function valueTextSql(sql: string, { type }: Column): string {
  // Hive and Delta have a space between a date and a time without a zone.
  const isClockTime = type.kind === 'timestamp' && !isZoned(type);
  return `hex(encode(${isClockTime ? `CAST(${sql} AS VARCHAR)` : rendered(sql, type)}))`;
}

export function valuesIn(texts: Row, columns: Column[]): PartitionValues {
  const decoded = (hex: Row[number] | undefined) => (hex === null ? null : Buffer.from(String(hex), 'hex').toString());
  return Object.fromEntries(columns.map(({ name }, at) => [name, decoded(texts[at])]));
}

/** The pieces whose rows all have the same values in these columns, which are the only ones that the task reads. */
export async function locatePieces(bench: Workbench, columns: Column[]): Promise<TaskResult['located']> {
  const texts = columns.map((column, at) => valueTextSql(`min(c${at})`, column));
  const isSame = columns.map(
    (_, at) => `(count(c${at}) = 0 OR count(c${at}) = count(*) AND min(c${at}) = max(c${at}))`,
  );
  const located: NonNullable<TaskResult['located']> = [];
  for (const stream of bench.task.streams) {
    const pieces = await askStreams(bench, [stream], true, (select) =>
      bench.engine.rows(
        `SELECT ${PIECE_OF_PLACE}, count(*), ${texts.join(', ')} FROM (${select}) GROUP BY 1 HAVING ${isSame.join(' AND ')}`,
      ),
    );
    for (const [ordinal, rows, ...values] of pieces)
      located.push({ ordinal: Number(must(ordinal)), rows: Number(rows), values: valuesIn(values, columns) });
  }
  return located;
}

/** The places of the columns that a part in a folder holds itself. */
export function storedPlaces(sink: PartSink): number[] {
  const places = partitionPlaces(sink);
  return [...sink.columns.keys()].filter((at) => !places.includes(at));
}

/** The task without the columns that its part leaves to its folder's name. */
export function asStored(task: Task): Task {
  const { sink } = task;
  if (sink.kind !== 'part' || !sink.partition) return task;
  const places = storedPlaces(sink);
  const stored = <T>(all: T[]) => places.map((at) => must(all[at]));
  const streams = task.streams.map((stream) => ({
    ...stream,
    projection: { ...stream.projection, values: stored(stream.projection.values) },
  }));
  return { ...task, streams, types: stored(task.types), sink: { ...sink, columns: stored(sink.columns) } };
}
