import { sum } from '../jobs/collections.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import { must } from '../jobs/errors.ts';
import type { Preview } from '../jobs/records/reports.ts';
import { typeName } from '../jobs/types/column-type.ts';
import { type RehearsalOptions, rehearse } from './describe.ts';
import { numbered, streamsOf, unitsOf } from './execution/units.ts';
import type { SizedPiece } from './planning/pieces.ts';
import { assertSound } from './planning/plan.ts';
import type { RunServices } from './services.ts';

const ROWS_READ = 500;
const ROWS_SHOWN = 60;
const FILES_READ = 3;

/** The first rows of a piece, as a piece that costs next to nothing to read. */
function headOf({ groups, ...piece }: SizedPiece): SizedPiece {
  const first = groups && { ...groups, before: groups.from + 1, all: false };
  return { ...piece, bytes: 1, weight: 1, range: undefined, groups: first, take: ROWS_READ, guesses: undefined };
}

/** The result that the first rows of each source would give. It is a sample: filters and operations see no others. */
export async function preview(
  definition: Definition,
  services: RunServices,
  options: RehearsalOptions,
): Promise<Preview> {
  const { plan, report, stage } = await rehearse({ ...definition, target: undefined }, services, options);
  assertSound(report, plan);
  const pieces = plan.sources.map((source) => {
    const firsts = source.pieces.filter((piece, at) => piece.file.location !== source.pieces[at - 1]?.file.location);
    return firsts.slice(0, FILES_READ).map(headOf);
  });
  const execution = {
    pieces,
    badRows: 'skip' as const,
    sizing: { ...plan.sizing, leastBytes: Infinity },
    stage,
    counted: [],
  };
  const feeds = await Promise.all(plan.feeds.slice(0, ROWS_SHOWN).map((feed) => unitsOf([feed], execution)));
  const types = must(plan.feeds[0]).values.map((value) => value.type);
  const sink = {
    kind: 'rows',
    limit: Math.floor(
      ROWS_SHOWN /
        Math.max(
          1,
          sum(feeds, (units) => Math.min(1, units.length)),
        ),
    ),
  } as const;
  const results = await stage(
    'preview',
    feeds.map((units) => ({ streams: streamsOf(numbered(units)), types, sink })),
  );
  return {
    columns: plan.columns.map(({ name, type }) => ({ name, type: typeName(type) })),
    rows: results.flatMap((result) => result.rows ?? []),
  };
}
