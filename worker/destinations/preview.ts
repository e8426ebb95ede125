import { groupBy } from '../../jobs/collections.ts';
import { toOutput, toUnion } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { toTrigger } from '../../jobs/definition/trigger.ts';
import type { Preview } from '../../jobs/records/reports.ts';
import { namedTypes } from '../../jobs/records/reports.ts';
import { momentAt } from '../../jobs/time/moment.ts';
import type { SizedPiece } from '../planning/pieces.ts';
import { assertSound } from '../planning/plan.ts';
import type { Destination } from '../run.ts';
import type { RunServices } from '../services.ts';
import type { LookOptions } from './unpublished.ts';
import { look, selectUnion } from './unpublished.ts';

const ROWS_READ = 500;
const ROWS_SHOWN = 60;
const FILES_READ = 3;

/** The first rows of a piece, as a piece that costs next to nothing to read. */
function headOf({ groups, ...piece }: SizedPiece): SizedPiece {
  const first = groups && { ...groups, before: groups.from + 1, all: false };
  return { ...piece, bytes: 1, weight: 1, range: undefined, groups: first, take: ROWS_READ, guesses: undefined };
}

/** The result that the first rows of each source would give. It is a sample: filters and operations see no others. */
export function preview(
  definition: Definition,
  services: RunServices,
  { at, surveyBytes, signal }: LookOptions,
): Promise<Preview> {
  const given = { ...toUnion(definition), trigger: toTrigger(definition.schedule) };
  return look(
    given,
    services,
    { signal },
    (attempt): Destination<Preview> => ({
      select: async () => ({
        ...(await selectUnion(given, momentAt(given, at), attempt)),
        output: toOutput({}),
        surveyBytes,
      }),

      async arrange(plan) {
        assertSound(attempt.report, plan);
        return {
          feeds: plan.feeds.slice(0, ROWS_SHOWN),
          sizing: { ...plan.sizing, leastBytes: Infinity },
          pieces: plan.sources.map(({ pieces }) => firstOfEachFile(pieces).slice(0, FILES_READ).map(headOf)),
          badRows: 'skip',
          // Each source gets its share of the rows that are shown.
          chooseParts: (units) =>
            [...groupBy(units, (unit) => unit.feed).values()].map((own) => ({ action: 'add', units: own })),
          stage: 'preview',
          sinkOf: (_, tasks) => ({ kind: 'rows', limit: Math.floor(ROWS_SHOWN / tasks) }),
        };
      },

      deliver: async (plan, { results }) => ({
        columns: namedTypes(plan.columns),
        rows: results.flatMap((result) => result.rows ?? []),
      }),
    }),
  );
}

const firstOfEachFile = (pieces: SizedPiece[]) =>
  pieces.filter((piece, at) => piece.file.label !== pieces[at - 1]?.file.label);
