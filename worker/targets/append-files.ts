import { digestOf } from '../../infra/catalog/digest.ts';
import { sameSelection, selectionOfBatch, selectionOfJob } from '../../infra/catalog/selections.ts';
import { pathTest } from '../../infra/store/path-glob.ts';
import { groupBy } from '../../jobs/collections.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { diagnostic, mention, once, permit, say, setting, withoutRepeats } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Batch, InputRecord } from '../../jobs/records/version.ts';
import { count, listed, quoted } from '../../jobs/wording.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import { continued, type Delivery, type Held, recognise } from './deliveries.ts';
import { filledBatches, goneNotice, presentNames } from './input-records.ts';
import { isUnrecorded } from './lineage.ts';
import { supersededInputs, tableChanges, unorderedNotices } from './table-changes.ts';
import { uncompacted } from './table-deliveries.ts';
import { type Batching, type BatchRequest, isDryRun } from './target.ts';
import { TouchedFiles } from './touched-files.ts';

type Known = Extract<Delivery, { held: Held }>;

const isKnown = (delivery: Delivery): delivery is Known => delivery.kind !== 'new' && delivery.kind !== 'copy';

/** A batch for each file that the job has not appended yet, or whose rows are to be replaced. */
export async function appendFiles(request: BatchRequest): Promise<Batching> {
  const { job, catalog, report, base, cause } = request;
  const touched = await TouchedFiles.of(catalog, job.target.dataset);
  const all = base?.batches.map((batch) => touched.amend(batch)) ?? [];
  const own = all.filter((batch) => batch.job === job.name);
  const merges = job.target.mode === 'merge';
  const { sources, copies } = merges ? await uncompacted(request, own) : { ...request, copies: [] };
  const byLocation = groupBy(
    sources.flatMap((source) => source.files),
    (file) => file.location,
  );
  // A file with no bytes yet is probably still on its way.
  const files = [...byLocation.values()].map(([file]) => file).filter((file) => file.size > 0);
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
    ...deliveries.flatMap((delivery) => noticeOf(request, delivery, replaced)),
    ...(merges ? [] : twinNotices(own, deliveries)),
    ...(merges ? unorderedNotices(request, changes, read) : []),
    ...goneNotice(gone, merges ? 'merged earlier' : 'appended earlier', 'rows stay'),
  );
  const revised = deliveries.some(isNews) || changes.length > 0 || isUnrecorded(request);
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

/** What a later run could no longer find out, or only by reading the file again. */
function isNews(delivery: Delivery): boolean {
  if (delivery.kind === 'copy') return delivery.held.input.copy !== delivery.file.stamp;
  return delivery.kind !== 'same' || delivery.held.input.digest !== delivery.record.digest;
}

function reloadTest(glob: string | undefined): (file: ResolvedFile) => boolean {
  if (glob === undefined) return () => false;
  const isMatch = pathTest(glob);
  return ({ location }) => isMatch(location);
}

/** The batches whose rows give way to a new reading of their files. */
function replacedBatches(
  request: BatchRequest,
  own: Batch[],
  known: Known[],
  superseded: Set<InputRecord>,
): Set<Batch> {
  const { job, base, permissions, selection, report } = request;
  const { dataset, mode } = job.target;
  const changedFiles = mode === 'merge' ? 'add' : job.target.changedFiles;
  const isReloaded = reloadTest(permissions.reload);
  const filled = filledBatches(base);
  // In a merge, a load whose rows have all lost still has files that must not come again as newer deliveries.
  const isEmpty = (batch: Batch) => !filled.has(batch.key) && (mode !== 'merge' || batch.inputs.length === 1);
  const isReplaced = ({ kind, file, held }: Known) =>
    kind === 'grown' || isReloaded(file) || (kind === 'changed' && (changedFiles === 'replace' || isEmpty(held.batch)));

  const open = known.filter((delivery) => delivery.kind === 'changed' && !changedFiles && !isReplaced(delivery));
  if (open.length > 0) {
    throw new UnionyardError(
      'refused',
      diagnostic(
        'file_changed',
        say`${listed(open.map(({ file }) => file.label))} changed after being appended. If it is a correction, set ${setting('target.changedFiles', 'replace')}; if it is a new delivery under the old name, ${setting('target.changedFiles', 'add')}.`,
      ),
    );
  }
  if (permissions.reload !== undefined) {
    const reloaded = known.filter(({ file }) => isReloaded(file));
    if (reloaded.length === 0) {
      throw new UnionyardError(
        'not_found',
        diagnostic(
          'nothing_to_reload',
          `--reload ${quoted(permissions.reload)} matches no file that ${job.name} has appended to ${dataset} and that its sources still have.`,
        ),
      );
    }
    report.notices.push(
      diagnostic(
        'read_again',
        `Read again: ${count(reloaded.length, 'file')} (${listed(reloaded.map(({ file }) => file.label))}).`,
      ),
    );
  }

  const replaced = new Set(known.filter(isReplaced).map(({ held }) => held.batch));
  const supersededIn = ({ inputs }: Batch) => inputs.filter((input) => superseded.has(input));
  for (const batch of own) if (supersededIn(batch).length > 0) replaced.add(batch);
  const members = groupBy(known, ({ held }) => held.batch);
  for (const batch of replaced) {
    // The rows of a batch cannot be told apart, so all of its files are read again, and must give what they gave before.
    const present = members.get(batch) ?? [];
    const bystanders = present.filter((delivery) => !isReplaced(delivery));
    const recorded = base && selectionOfBatch(base, batch);
    const isRepeatable =
      bystanders.every(({ kind }) => kind !== 'changed') && (!recorded || sameSelection(recorded, selection));
    const isComplete =
      present.length + supersededIn(batch).length === batch.inputs.filter(({ size }) => size > 0).length;
    if (isComplete && (bystanders.length === 0 || isRepeatable)) continue;
    const names = [
      ...present.filter(isReplaced).map(({ file }) => file.label),
      ...supersededIn(batch).map(({ file }) => file),
    ];
    throw new UnionyardError(
      'refused',
      diagnostic(
        'loaded_together',
        say`${listed(names)} was loaded together with files that are gone or would now give other rows, so its rows cannot be replaced alone. Run the job once with ${once(setting('target.mode', 'replace'))}.`,
      ),
    );
  }
  return replaced;
}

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

function noticeOf({ base, job }: BatchRequest, delivery: Delivery, replaced: Set<Batch>): Diagnostic[] {
  if (delivery.kind === 'new' || delivery.kind === 'same') return [];
  const { label } = delivery.file;
  const { input, batch } = delivery.held;
  if (job.target.mode === 'merge' && (delivery.kind === 'grown' || delivery.kind === 'changed')) {
    const words = `${label} has ${delivery.kind}, and is merged as a newer delivery.`;
    return [diagnostic(`file_${delivery.kind}`, words, { file: label })];
  }
  switch (delivery.kind) {
    case 'moved':
      return replaced.has(batch)
        ? []
        : [
            diagnostic('file_moved', `${label} was appended before as ${input.file}, and is not added again.`, {
              file: label,
            }),
          ];
    case 'copy':
      return isNews(delivery)
        ? [
            diagnostic(
              'file_copied',
              `${label} is a copy of ${input.file}, compressed or unpacked, and is not added again.`,
              { file: label },
            ),
          ]
        : [];
    case 'grown':
      return [
        diagnostic('file_grown', `${label} has grown; its rows replace those appended from it before.`, {
          file: label,
        }),
      ];
    case 'changed': {
      const hadRows = base?.parts.some((part) => part.batches.some(({ key }) => key === batch.key));
      return hadRows
        ? [
            diagnostic(
              'file_changed',
              `${label} has changed; its rows ${replaced.has(batch) ? 'replace' : 'are added to'} those appended from it before.`,
              { file: label },
            ),
          ]
        : [];
    }
  }
}

/** Equal bytes can be a second delivery, such as a day on which nothing changed, or a mistake. They are added, and pointed out. */
function twinNotices(own: Batch[], deliveries: Delivery[]): Diagnostic[] {
  const first = new Map(own.flatMap((batch) => batch.inputs).map((input) => [input.digest, input.file]));
  const notices: Diagnostic[] = [];
  for (const { kind, file, record } of deliveries) {
    if ((kind !== 'new' && kind !== 'changed') || record.digest === undefined) continue;
    const twin = first.get(record.digest);
    if (twin === undefined) first.set(record.digest, file.label);
    else
      notices.push(
        diagnostic(
          'same_content',
          `${file.label} has the same content as ${twin}. It counts as another delivery, so its rows are added too.`,
          { file: file.label },
        ),
      );
  }
  return withoutRepeats(notices);
}
