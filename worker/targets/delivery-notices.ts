import { type Diagnostic, diagnostic, withoutRepeats } from '../../jobs/diagnostics.ts';
import type { Batch } from '../../jobs/records/version.ts';
import { type Delivery, mustBeRecorded } from './deliveries.ts';
import type { BatchRequest } from './target.ts';

export function deliveryNotices({ base, job }: BatchRequest, delivery: Delivery, replaced: Set<Batch>): Diagnostic[] {
  if (delivery.kind === 'new' || delivery.kind === 'same') return [];
  const { label } = delivery.file;
  const { input, batch } = delivery.held;
  if (job.target.mode === 'merge' && (delivery.kind === 'grown' || delivery.kind === 'changed')) {
    const words = `${label} has ${delivery.kind}, and is merged as a newer delivery.`;
    return [diagnostic(`file_${delivery.kind}`, words, { file: label })];
  }
  const notice = (code: string, words: string) => [diagnostic(code, words, { file: label })];
  switch (delivery.kind) {
    case 'moved':
      if (replaced.has(batch)) return [];
      return notice('file_moved', `${label} was appended before as ${input.file}, and is not added again.`);
    case 'copy':
      if (!mustBeRecorded(delivery)) return [];
      return notice(
        'file_copied',
        `${label} is a copy of ${input.file}, compressed or unpacked, and is not added again.`,
      );
    case 'grown':
      return notice('file_grown', `${label} has grown; its rows replace those appended from it before.`);
    case 'changed':
      if (!base?.parts.some((part) => part.batches.some(({ key }) => key === batch.key))) return [];
      return notice(
        'file_changed',
        `${label} has changed; its rows ${replaced.has(batch) ? 'replace' : 'are added to'} those appended from it before.`,
      );
  }
}

/** Equal bytes can be a second delivery, such as a day on which nothing changed, or a mistake. They are added, and pointed out. */
export function sameContentNotices(own: Batch[], deliveries: Delivery[]): Diagnostic[] {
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
