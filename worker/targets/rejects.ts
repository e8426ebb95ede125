import type { Catalog } from '../../infra/catalog/catalog.ts';
import { digestOf } from '../../infra/catalog/digest.ts';
import { sameSelection, selectionOf } from '../../infra/catalog/selections.ts';
import { groupBy } from '../../jobs/collections.ts';
import { DEFAULTS, type Job, type Union } from '../../jobs/definition/job.ts';
import { must } from '../../jobs/errors.ts';
import type { Batch, Selection } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { Executed } from '../stages/execute.ts';
import type { TaskResult } from '../tasks/results.ts';
import { type BadFileRow, identityOf } from './bad-file-rows.ts';
import { continued, recognise } from './deliveries.ts';
import { inputNameOf, presentFiles } from './input-records.ts';
import { knownRowsIn } from './new-rejects.ts';
import { batchesMovedInto } from './table-origins.ts';
import type { Prepared, Selected } from './target.ts';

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
export type Rejecting = Union & { name: string; target?: Job['target'] };

/** What a job takes and where it puts it, by which its bad rows are known again after it is renamed. */
function purposeOf(union: Rejecting, catalog: Catalog): Selection {
  const selection = selectionOf(union, catalog.layout.root);
  return { ...selection, shape: digestOf([selection.shape, union.target?.dataset ?? union.name]) };
}

/**
 * What a run's bad rows change in its errors dataset. A file's bad rows are one batch. When the same file is
 * read again, touched, moved, grown or corrected, those that it has now take the place of those that it had.
 */
export async function selectRejects(
  union: Rejecting,
  moment: Moment,
  found: RejectsFound & { run: string },
  catalog: Catalog,
): Promise<Selected> {
  const { name, parallelism, cores } = union;
  const dataset = must(union.errorsInto);
  const current = await catalog.baseFor(dataset);
  const batches = current?.batches ?? [];
  const selection = purposeOf(union, catalog);
  const alike = batches.filter((batch) => batch.selection && sameSelection(batch.selection, selection));
  const names = new Set([name, ...alike.map((batch) => batch.job)]);
  const own = batches.filter((batch) => names.has(batch.job));
  const corrects = union.target?.mode === 'append' && union.target.changedFiles === 'replace';
  const rejects = found.results.flatMap((result) => result.rejects.toSorted((a, b) => a.ordinal - b.ordinal));
  const unread = new Set(found.unread.map((file) => file.location));
  const [ofWindow, ofAll] = [true, false].map((inWindow) =>
    rejects.filter((each) => !unread.has(each.input) && inWindow === Boolean(moment.window && each.filtered)),
  );
  const scopes = [
    { window: undefined, rejects: ofAll ?? [] },
    ...(moment.window ? [{ window: moment.window, rejects: ofWindow ?? [] }] : []),
  ];

  const changes = badFileBatches(found.badFiles, own, { job: name, kind: 'file', selection }, union.target?.dataset);
  const predecessors = new Map(own.map((batch) => [batch.key, [batch]]));
  for (const { window, rejects } of scopes) {
    const earlier = own.filter(
      (batch) => !batch.unreadable && batch.window?.from === window?.from && batch.window?.before === window?.before,
    );
    const common = { job: name, kind: 'file', window, selection } as const;
    const more = await batchesOf(rejects, earlier, found, catalog, common, corrects);
    changes.files.push(...more.files);
    changes.added.push(...more.added);
    changes.replaced.push(...more.replaced);
    for (const [key, former] of more.continues ?? []) predecessors.set(key, former);
  }
  const keepVersions = current?.keepVersions ?? DEFAULTS.keepVersions;
  const { timezone, timeout, retries } = DEFAULTS;
  const target = { dataset, mode: 'append', format: 'parquet', followsDataset: true, keepVersions } as const;
  const job: Job = { name, sources: [{ path: 'bad rows' }], parallelism, cores, timezone, timeout, retries, target };
  const gone = new Set([...changes.replaced, ...changes.added.map(({ key }) => key)]);
  const knownRowsOf = knownRowsIn(current, found.run);
  const batching = {
    kept: batches.filter(({ key }) => !gone.has(key)),
    added: changes.added.map((batch) => ({ ...batch, knownRows: knownRowsOf(predecessors.get(batch.key)) })),
    byFile: new Map(changes.files.map(({ file, key }) => [file.location, key])),
  };
  const sources = [
    { definition: must(job.sources[0]), name: 'bad rows', files: changes.files.map(({ file }) => file), others: [] },
  ];
  return {
    job,
    selection: selectionOf(job, catalog.layout.root),
    moment: { ...moment, window: null },
    base: current,
    sources,
    batching,
  };
}

function badFileBatches(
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

async function batchesOf(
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
  const distinct = [...groupBy(concerned, (file) => file.location).values()].map(([file]) => file);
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

/** A file of which a part was used again is as it was when its bad rows were recorded. */
export function rejectsFound(
  { sources, plan }: Prepared,
  { results, reusedFiles }: Pick<Executed, 'results' | 'reusedFiles'>,
): Omit<RejectsFound, 'badFiles'> {
  const planned = new Set(plan.sources.flatMap((source) => source.files.map((file) => file.location)));
  const wasRead = ({ location }: ResolvedFile) => planned.has(location) && !reusedFiles.has(location);
  const files = presentFiles(sources);
  return { read: files.filter(wasRead), unread: files.filter((file) => !wasRead(file)), results };
}
