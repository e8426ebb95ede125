import { digestOf } from '../../infra/catalog/digest.ts';
import { selectionOfJob } from '../../infra/catalog/selections.ts';
import { uniqueBy } from '../../jobs/collections.ts';
import { diagnostic, mention, permit, say, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Batch, InputRecord } from '../../jobs/records/version.ts';
import { continued, type Delivery, isKnown, mustBeRecorded, recognise } from './deliveries.ts';
import { deliveryNotices, sameContentNotices } from './delivery-notices.ts';
import { goneNotice, presentNames } from './input-records.ts';
import { isUnrecorded } from './renamed-jobs.ts';
import { reloadTest, replacedBatches } from './replaced-batches.ts';
import { supersededInputs, tableChanges, unorderedNotices } from './table-changes.ts';
import { uncompacted } from './table-deliveries.ts';
import { type Batching, type BatchRequest, isDryRun } from './target.ts';
import { TouchedFiles } from './touched-files.ts';

/** A batch for each file that the job has not appended yet, or whose rows are to be replaced. */
export async function appendFiles(request: BatchRequest): Promise<Batching> {
  const { job, catalog, report, base, cause } = request;
  const touched = await TouchedFiles.of(catalog, job.target.dataset);
  const all = base?.batches.map((batch) => touched.amend(batch)) ?? [];
  const own = all.filter((batch) => batch.job === job.name);
  const merges = job.target.mode === 'merge';
  const { sources, copies } = merges ? await uncompacted(request, own) : { ...request, copies: [] };
  const distinct = uniqueBy(
    sources.flatMap((source) => source.files),
    (file) => file.location,
  );
  // A file with no bytes yet is probably still on its way.
  const files = distinct.filter((file) => file.size > 0);
  const recognised = await recognise(files, own, catalog, !isDryRun(cause));
  const deliveries = merges ? recognised.map(asMerged) : recognised;
  const known = deliveries.filter(isKnown);

  const changes = await tableChanges(request, own);
  const replaced = replacedBatches(request, own, known, supersededInputs(request, changes));
  // To a merge, rows that were only compacted are no newer delivery. Their file is recorded, and not read.
  const repeats = new Set(merges ? [...copies, ...changes.flatMap((each) => [...each.repeats])] : []);
  const isRepeat = ({ kind, record }: Delivery) => kind === 'new' && repeats.has(record.file);
  const isRead = (delivery: Delivery) =>
    (delivery.kind === 'new' && !isRepeat(delivery)) ||
    delivery.kind === 'changed' ||
    (isKnown(delivery) && replaced.has(delivery.held.batch));
  const read = deliveries.filter(isRead);
  checkSelection(
    request,
    known.some((delivery) => !isRead(delivery)),
    read.length > 0,
  );
  const isReloaded = reloadTest(request.permissions.reload);
  const batchOf = (delivery: Delivery): Batch => {
    const carriesOn = isKnown(delivery) && delivery.kind !== 'changed';
    const record = carriesOn ? continued(delivery.held, delivery.record) : delivery.record;
    // To a merge a file that has grown is a newer delivery, so its rows stay until the new reading takes their place.
    const staysOn = delivery.kind === 'grown' && merges && !isReloaded(delivery.file);
    const key = staysOn ? delivery.held.batch.key : digestOf([job.name, record.file, record.digest, base?.number]);
    const { table, location } = delivery.file;
    const hasLeftTable = table && !table.locations.has(location);
    return { key, job: job.name, kind: 'file', inputs: [hasLeftTable ? { ...record, gone: true } : record] };
  };
  const added = read.map(batchOf);

  const staying = own.filter((batch) => !replaced.has(batch));
  const { records, gone } = updatedRecords(request, staying, deliveries);
  const kept = all
    .filter((batch) => !replaced.has(batch))
    .map((batch) => ({ ...batch, inputs: batch.inputs.map((input) => records.get(input) ?? input) }));
  report.notices.push(
    ...deliveries.flatMap((delivery) => deliveryNotices(request, delivery, replaced)),
    ...(merges ? [] : sameContentNotices(own, deliveries)),
    ...(merges ? unorderedNotices(request, changes, read) : []),
    ...goneNotice(gone, merges ? 'merged earlier' : 'appended earlier', 'rows stay'),
  );
  const revised = deliveries.some(mustBeRecorded) || changes.length > 0 || isUnrecorded(request);
  const isIdle = added.length === 0 && !revised;
  const restamped = known.filter(({ held, file }) => held.input.stamp !== file.stamp);
  if (isIdle && !isDryRun(cause))
    await touched.note(new Map(restamped.map(({ held, file }) => [held.input, file.stamp])));
  return {
    kept: [...kept, ...deliveries.filter(isRepeat).map(batchOf)],
    added,
    sources,
    revised,
    byFile: new Map(read.map(({ file }, at) => [file.location, added[at]?.key ?? ''])),
    idle: isIdle ? `There are no new files to ${job.target.mode}.` : undefined,
  };
}

/** A merge never reads the other files of a load again for the sake of one that has grown. */
const asMerged = (delivery: Delivery): Delivery =>
  delivery.kind === 'grown' && delivery.held.batch.inputs.length > 1 ? { ...delivery, kind: 'changed' } : delivery;

/** A file is appended once, so another filter would find nothing in it and leave the rows that were meant out. */
function checkSelection({ job, base, selection }: BatchRequest, leavesFiles: boolean, readsFiles: boolean): void {
  const recorded = base && selectionOfJob(base, job.name);
  if (!recorded || !leavesFiles || job.trigger !== undefined) return;
  const otherRange = recorded.range !== selection.range;
  if (!otherRange && (recorded.where === selection.where || readsFiles)) return;
  throw new UnionyardError(
    'refused',
    diagnostic(
      'selection_changed',
      say`${job.name} has appended these files to ${job.target.dataset} with another ${otherRange ? 'time range' : mention('where')}, and a job takes each file once. To add other rows of them, give the job another ${setting('job.name')}. To replace their rows with those that it selects now, run it with ${permit('reload', '*')}, or with ${setting('target.mode', 'replace')}.`,
    ),
  );
}

/** The records of the batches that stay, as their files are now, and those of the files that have just gone. */
function updatedRecords(request: BatchRequest, staying: Batch[], deliveries: Delivery[]) {
  const records = new Map<InputRecord, InputRecord>();
  for (const delivery of deliveries) {
    if (delivery.kind === 'same' || delivery.kind === 'moved')
      records.set(delivery.held.input, continued(delivery.held, delivery.record));
  }
  for (const delivery of deliveries) {
    const original = delivery.kind === 'copy' && records.get(delivery.held.input);
    if (original) original.copy = delivery.file.stamp;
  }
  const delivered = new Set(deliveries.map(({ record }) => record.file));
  const present = presentNames(request);
  const gone: InputRecord[] = [];
  for (const input of staying.flatMap((batch) => batch.inputs)) {
    if (records.has(input) || input.gone || (present.has(input.file) && !delivered.has(input.file))) continue;
    records.set(input, { ...input, gone: true });
    if (!present.has(input.file) && input.commit === undefined) gone.push(input);
  }
  return { records, gone };
}
