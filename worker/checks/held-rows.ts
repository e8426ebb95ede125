import pLimit from 'p-limit';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { partFormatOf } from '../../jobs/definition/job.ts';
import { constant } from '../../jobs/expressions/value.ts';
import { mayShareKeys } from '../../jobs/records/part-bounds.ts';
import type { Part, Version } from '../../jobs/records/version.ts';
import { BOOLEAN } from '../../jobs/types/column-type.ts';
import { ownRows } from '../formats/own-rows.ts';
import { INPUT_FORMATS } from '../formats/registry.ts';
import { pack, partitionsFor } from '../planning/partition.ts';
import type { Plan, PlanServices } from '../planning/plan.ts';
import type { Work } from '../stages/run-stage.ts';
import { bytesOf } from '../stages/units.ts';
import type { TaskResult } from '../tasks/results.ts';
import type { FileStream } from '../tasks/streams.ts';
import type { CheckOrders } from '../tasks/task.ts';
import type { Asked } from './results.ts';

/** The target as it is before the run. */
export interface Target {
  dataset: string;
  version: Version;
}

/** The rows that the run has written, as far as they bear on the keys of the others. */
export interface NewRows {
  parts: Part[];
  hasNullKey: boolean;
}

const TRUE = constant('true', BOOLEAN);

export const uniqueAsked = ({ checks }: Plan): Asked => ({
  check: 'unique',
  asks: checks.unique.map(({ name }) => name).join(', '),
});

/**
 * Checks the target's parts that stay, in a stage of its own. What their version has passed is not checked again, so
 * they are read only after a check was added or changed, or where a new row may repeat one of their keys.
 */
export async function checkHeldRows(
  plan: Plan,
  orders: CheckOrders,
  { held, target, fresh }: { held: Part[]; target: Target; fresh: NewRows },
  { catalog, runStage }: Pick<PlanServices, 'catalog' | 'runStage'>,
): Promise<TaskResult[]> {
  const hasPassed = ({ check, name, asks }: Asked) =>
    target.version.outcome.checks?.some(
      (was) => was.status === 'passed' && was.check === check && was.name === name && was.asks === asks,
    );
  const conditions = plan.checks.conditions.map(({ test, shown, ...asked }) => ({
    test: hasPassed(asked) ? TRUE : test,
    shown,
  }));
  const mayRepeat = (part: Part) =>
    !hasPassed(uniqueAsked(plan)) ||
    fresh.hasNullKey ||
    fresh.parts.some((other) => mayShareKeys(part, other, plan.checks.unique));
  const keyed = new Set(orders.keys ? held.filter(mayRepeat) : []);
  const others = conditions.every(({ test }) => test === TRUE) ? [] : held.filter((part) => !keyed.has(part));

  const workOn = async (parts: Part[], checks: CheckOrders): Promise<Work[]> => {
    const sized = await pLimit(16).map(parts, async (part) => ({
      bytes: part.bytes,
      stream: await rowsOfPart(part, target, catalog),
    }));
    return pack(sized, partitionsFor(bytesOf(sized), plan.sizing)).map((own) => ({
      streams: own.map(({ stream }) => stream),
      types: [],
      sink: { kind: 'check', checks },
    }));
  };
  return runStage('check', [
    ...(await workOn([...keyed], { conditions, keys: orders.keys })),
    ...(await workOn(others, { conditions })),
  ]);
}

async function rowsOfPart(part: Part, { dataset, version }: Target, catalog: Catalog): Promise<FileStream> {
  const published = { dataset, version, part };
  const file = { ...catalog.partFile(dataset, part), label: `${dataset}/${part.name}`, folders: [], published };
  const inspection = await INPUT_FORMATS[partFormatOf(version.output)].inspectOwn(catalog.store, file);
  return ownRows(catalog.store, file, inspection, version.columns, part.partitionValues);
}
