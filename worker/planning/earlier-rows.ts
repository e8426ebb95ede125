import type { Output } from '../../jobs/definition/job.ts';
import type { Batch, Part, Version } from '../../jobs/records/version.ts';
import { type Column, type ColumnType, sameType, typeName } from '../../jobs/types/column-type.ts';
import { mergeTypes } from '../../jobs/types/merge-types.ts';
import { listed } from '../../jobs/wording.ts';
import type { SizedPiece } from './pieces.ts';

/** Small parts are merged once this many have piled up in a row. */
export const PARTS_TO_MERGE = 16;

/** A stretch of the new version that holds earlier rows: a part as it is, or pieces to write again. */
export type Section = { part: Part } | { pieces: SizedPiece[] };

export function partsFit(base: Version, columns: Column[], output: Output): boolean {
  const sameColumns =
    base.columns.length === columns.length &&
    base.columns.every(({ name, type }, at) => columns[at]?.name === name && sameType(columns[at].type, type));
  const settings = ({ format, csv }: Output) =>
    [format, csv?.delimiter ?? ',', csv?.decimal ?? '.', !csv?.bom, csv?.dateFormat].join();
  return sameColumns && settings(base.output) === settings(output);
}

/** Whether a published column gets another type, which is worth a version even without new rows. */
export const changesTypes = (base: Version, columns: Column[]): boolean =>
  base.columns.some((was) => columns.some(({ name, type }) => name === was.name && !sameType(type, was.type)));

/** What becomes of the target's parts when rows are appended. `pieces` has each part whole, unless it is empty. */
export function sectionsOf(
  base: Version,
  pieces: (SizedPiece | undefined)[],
  kept: Batch[],
  fit: boolean,
  smallBytes: number,
): Section[] {
  const stays = new Set(kept.map((batch) => batch.key));
  const staying = base.parts.flatMap((part, at) => {
    const holds = part.batches.filter(({ key }) => stays.has(key));
    const piece = pieces[at];
    if (!piece || holds.length === 0) return [];
    let row = 0;
    const drop = part.batches.flatMap(({ key, rows }): [number, number][] => {
      row += rows;
      return stays.has(key) ? [] : [[row - rows, row]];
    });
    return [
      { part, piece: { ...piece, holds, drop: drop.length > 0 ? drop : undefined }, rewrite: !fit || drop.length > 0 },
    ];
  });

  for (let [start, at] = [0, 0]; at <= staying.length; at++) {
    if ((staying[at]?.part.bytes ?? Infinity) < smallBytes) continue;
    if (at - start >= PARTS_TO_MERGE) for (const each of staying.slice(start, at)) each.rewrite = true;
    start = at + 1;
  }

  const sections: Section[] = [];
  for (const { part, piece, rewrite } of staying) {
    const open = sections.at(-1);
    if (rewrite && open && 'pieces' in open) open.pieces.push(piece);
    else sections.push(rewrite ? { pieces: [piece] } : { part });
  }
  return sections;
}

function fateOfValues(was: ColumnType, type: ColumnType): string {
  if (type.kind === 'text') return 'The earlier values are kept as text, in their standard spelling.';
  const widens = sameType(mergeTypes([was, type]) ?? was, type) || (was.kind === 'integer' && type.kind === 'decimal');
  return `The earlier values are ${widens ? 'widened' : 'converted'}.`;
}

export function schemaChanges(dataset: string, base: Version, columns: Column[], appending: boolean): string[] {
  const before = new Map(base.columns.map(({ name, type }) => [name, type]));
  const added = columns.filter(({ name }) => !before.has(name)).map(({ name }) => name);
  const dropped = base.columns
    .filter(({ name }) => !columns.some((column) => column.name === name))
    .map(({ name }) => name);
  const since = `Against version ${base.number} of ${dataset}`;
  const retyped = columns.flatMap(({ name, type }) => {
    const was = before.get(name);
    if (!was || sameType(was, type)) return [];
    const earlier = appending && was.kind !== 'null' ? ` ${fateOfValues(was, type)}` : '';
    return [`${since}, ${name} changes from ${typeName(was)} to ${typeName(type)}.${earlier}`];
  });
  return [
    ...(added.length > 0
      ? [`${since}, this run adds the column${added.length > 1 ? 's' : ''} ${listed(added, 20)}.`]
      : []),
    ...(dropped.length > 0
      ? [`${since}, this run drops the column${dropped.length > 1 ? 's' : ''} ${listed(dropped, 20)}.`]
      : []),
    ...retyped,
  ];
}
