import { sum } from '../../jobs/collections.ts';
import { type Diagnostic, diagnostic, messagesOf, withoutRepeats } from '../../jobs/diagnostics.ts';
import { addedUp } from '../../jobs/file-findings.ts';
import type { Outcome, Receipt } from '../../jobs/records/run-record.ts';
import { count } from '../../jobs/wording.ts';
import type { Executed } from './execute.ts';

const MOST_NOTICES = 100;

export function rejectsNotice(receipts: Receipt[], errorsInto: string | undefined): Diagnostic[] {
  const rejected = sum(receipts, (receipt) => receipt.rejected);
  if (rejected === 0) return [];
  return [
    diagnostic(
      'rows_set_aside',
      `${count(rejected, 'bad row')} ${rejected === 1 ? 'is' : 'are'} set aside in ${errorsInto}.`,
    ),
  ];
}

/** A bounded number of notices, as an outcome holds them. */
export function noticeFields(notices: Diagnostic[]): Pick<Outcome, 'notices' | 'diagnostics'> {
  const all = withoutRepeats(notices);
  const diagnostics = all.slice(0, MOST_NOTICES);
  if (all.length > MOST_NOTICES)
    diagnostics.push(diagnostic('more_notices', `And ${count(all.length - MOST_NOTICES, 'more notice')}.`));
  return { notices: messagesOf(diagnostics), diagnostics };
}

export const taskNotices = ({ results }: Executed): Diagnostic[] =>
  addedUp(results.flatMap((result) => result.notices));
