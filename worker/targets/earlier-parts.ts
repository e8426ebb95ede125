import { groupBy } from '../../jobs/collections.ts';
import type { Output } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import { convert, type Value } from '../../jobs/expressions/value.ts';
import type { Feed } from '../../jobs/plan/flow.ts';
import { partitionKey } from '../../jobs/records/partition-values.ts';
import type { Batch, Part, Version } from '../../jobs/records/version.ts';
import { type Column, sameType } from '../../jobs/types/column-type.ts';
import type { PartPiece } from '../planning/own-parts.ts';
import { FILE_BYTES } from '../planning/partition.ts';
import type { Plan, PlannedSource } from '../planning/plan.ts';
import type { PartChoice } from '../stages/stages.ts';
import { fileUnits, type Unit } from '../stages/units.ts';
import { suitsOutput } from './output.ts';
import type { Prepared } from './target.ts';

/** Small parts are compacted once this many have piled up in a row. */
export const PARTS_TO_COMPACT = 16;

export function partsFit(base: Version, columns: Column[], output: Output): boolean {
  const sameColumns =
    base.columns.length === columns.length &&
    base.columns.every(({ name, type }, at) => columns[at]?.name === name && sameType(columns[at].type, type));
  return sameColumns && suitsOutput(base.output, output);
}

/** A column of a feed of parts in its own type, where the feed would give it as text for CSV output. */
export function typedColumn({ columns }: Plan, { values }: Feed, place: number): Value {
  const { name, type } = must(columns[place]);
  const value = must(values[place]);
  return value.kind === 'read' ? { ...value, type } : convert(value, type, name);
}

/** The target's parts that hold rows of these batches, each as a piece that drops its other rows. */
export function partsHolding(batches: Batch[], base: Version, earlier: PlannedSource): PartPiece[] {
  const keys = new Set(batches.map((batch) => batch.key));
  const pieces = new Map(earlier.pieces.map((piece) => [piece.file.label, piece]));
  return base.parts.flatMap((part) => {
    const holds = part.batches.filter(({ key }) => keys.has(key));
    const piece = pieces.get(`${earlier.name}/${part.name}`);
    if (!piece || holds.length === 0) return [];
    let row = 0;
    const drop = part.batches.flatMap(({ key, rows }): [number, number][] => {
      row += rows;
      return keys.has(key) ? [] : [[row - rows, row]];
    });
    return [{ part, piece: { ...piece, holds, drop: drop.length > 0 ? drop : undefined } }];
  });
}

/** What becomes of the target's parts when rows are appended. */
export function earlierParts(prepared: Prepared): PartChoice[] {
  const { base, batching, plan } = prepared;
  return base && plan.earlier ? keepOrRewrite(partsHolding(batching.kept, base, plan.earlier), prepared) : [];
}

/** A part of the target is rewritten if it loses rows, no longer fits, or is one of too many small ones. */
export function keepOrRewrite(parts: PartPiece[], { base, plan }: Prepared): PartChoice[] {
  if (!base || !plan.earlier) return [];
  const fit = partsFit(base, plan.columns, plan.output);
  const folders = fit ? [...groupBy(parts, ({ part }) => partitionKey(part.partitionValues)).values()] : [parts];
  return folders.flatMap((own) => choicesInFolder(own, fit, plan));
}

function choicesInFolder(parts: PartPiece[], fit: boolean, plan: Plan): PartChoice[] {
  const earlier = must(plan.earlier);
  const smallBytes = plan.sizing.leastBytes / 2;
  const staying = parts.map((each) => ({
    ...each,
    rewrite: !fit || each.piece.drop !== undefined || each.piece.lost !== undefined,
  }));
  const isChanged = staying.some(({ rewrite }) => rewrite);

  for (let [start, at] = [0, 0]; at <= staying.length; at++) {
    // A compressed part counts by what it holds, as it does when it is rewritten. Else it would stay small for ever.
    if ((staying[at]?.piece.bytes ?? Infinity) - FILE_BYTES < smallBytes) continue;
    if (at - start >= PARTS_TO_COMPACT) for (const each of staying.slice(start, at)) each.rewrite = true;
    start = at + 1;
  }

  const choices: PartChoice[] = [];
  const onlySmall = new Map<Unit, Part>();
  for (const [ordinal, { part, piece, rewrite }] of staying.entries()) {
    // A row of the target that no longer fits is never set aside: that would lose what was published.
    const unit = { ...must(fileUnits(earlier.feed, [piece], 'fail')[0]), ordinal };
    if (!isChanged) onlySmall.set(unit, part);
    const open = choices.at(-1);
    if (!rewrite) choices.push({ action: 'keep', part });
    else if (open && 'units' in open) open.units.push(unit);
    else choices.push({ action: 'rewrite', units: [unit], onlySmall });
  }
  return choices;
}
