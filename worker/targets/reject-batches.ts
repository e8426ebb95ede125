import type { Catalog } from '../../infra/catalog/catalog.ts';
import { digestOf } from '../../infra/catalog/digest.ts';
import { groupBy, uniqueBy } from '../../jobs/collections.ts';
import type { Batch } from '../../jobs/records/version.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { TaskResult } from '../tasks/results.ts';
import { type BadFileRow, identityOf } from './bad-file-rows.ts';
import { continued, recognise } from './deliveries.ts';
import { inputNameOf } from './input-records.ts';
import { batchesMovedInto } from './table-origins.ts';

// How bad rows and bad files become batches of an errors dataset, in place of those that the same files gave before.

/** What a run has found out about bad rows. */
export interface RejectsFound {
  /** The files that it has read through. */
  read: ResolvedFile[];
  /** The other files of its sources. */
  unread: ResolvedFile[];
  results: TaskResult[];
  badFiles: BadFileRow[];
}

/** Files of bad rows to append, their batches, and the keys of those that they replace. */
interface Changes {
  files: { file: ResolvedFile; key: string }[];
  added: Batch[];
  replaced: string[];
  /** By the key of an added batch: the batch of the same file before it was moved or grew, or those of the files that it was compacted from. */
  continues?: Map<string, Batch[]>;
}

type Rejects = TaskResult['rejects'];

export function badFileBatches(
  rows: BadFileRow[],
  earlier: Batch[],
  common: Pick<Batch, 'job' | 'kind' | 'selection'>,
  target: string | undefined,
): Changes {
  const keyOf = (row: BadFileRow) => digestOf([common.job, identityOf(row)]);
  const identities = new Set(rows.map(identityOf));
  return {
    files: rows.map((each) => ({ file: each.row, key: keyOf(each) })),
    added: rows.map((each) => ({
      ...common,
      key: keyOf(each),
      inputs: each.inputs,
      unreadable: { ...each.unreadable, target },
    })),
    replaced: earlier.filter((batch) => batch.unreadable && identities.has(identityOf(batch))).map(({ key }) => key),
  };
}

export async function badRowBatches(
  rejects: Rejects,
  earlier: Batch[],
  { read, unread }: RejectsFound,
  catalog: Catalog,
  common: Pick<Batch, 'job' | 'kind' | 'window' | 'selection'>,
  corrects: boolean,
): Promise<Changes> {
  const byInput = groupBy(rejects, (each) => each.input);
  const recorded = new Set(earlier.flatMap((batch) => batch.inputs.map((input) => input.file)));
  const concerned = [...read, ...unread].filter(
    (file) => !file.published && (byInput.has(file.location) || recorded.has(inputNameOf(catalog, file))),
  );
  const distinct = uniqueBy(concerned, (file) => file.location);
  const wasRead = new Set(read.map((file) => file.location));
  const deliveries = (await recognise(distinct, earlier, catalog)).filter(({ file }) => wasRead.has(file.location));
  const records = new Map(
    deliveries.map((delivery) => {
      const held =
        delivery.kind === 'same' || delivery.kind === 'moved' || delivery.kind === 'grown' ? delivery.held : undefined;
      return [delivery.file.location, { held, record: held ? continued(held, delivery.record) : delivery.record }];
    }),
  );

  // Inline rows and the parts of a published dataset never change, so their place alone names them.
  const keyOf = (input: string) => digestOf([common.job, common.window, input, records.get(input)?.record.digest]);
  const added = [...byInput.keys()].map((input): Batch => {
    const record = records.get(input)?.record;
    return { ...common, key: keyOf(input), inputs: record ? [record] : [] };
  });
  const superseded = deliveries.flatMap((delivery) => {
    if (delivery.kind === 'changed') return corrects ? [delivery.held.batch.key] : [];
    return records.get(delivery.file.location)?.held?.batch.key ?? [];
  });
  const files = [...byInput].flatMap(([input, own]) =>
    own.map(({ location, size, stamp }) => ({
      file: { location, size, stamp, label: 'bad rows', folders: [] },
      key: keyOf(input),
    })),
  );
  // A table's bad rows come again when it copies them into a new file.
  const hasNewRejects = deliveries.some(({ kind, file }) => kind === 'new' && file.table);
  const moved = hasNewRejects ? await batchesMovedInto(read, earlier, catalog, corrects) : [];
  const continues = new Map<string, Batch[]>();
  for (const [input, { held, record }] of records) {
    const former = held ? [held] : moved.filter(({ into }) => into.includes(record.file));
    if (former.length > 0)
      continues.set(
        keyOf(input),
        former.map(({ batch }) => batch),
      );
  }
  return { files, added, replaced: [...superseded, ...moved.map(({ batch }) => batch.key)], continues };
}
