import { listed } from '../wording.ts';
import type { RunSummary } from './run-record.ts';

/** Completes "Started by". */
export function causeInWords({ trigger, retryOf, causedBy }: RunSummary): string {
  switch (trigger) {
    case 'submit':
      return 'a submission';
    case 'schedule':
      return 'its schedule';
    case 'manual':
      return '"jobs trigger"';
    case 'backfill':
      return 'a backfill';
    case 'retry':
      return `a retry of ${retryOf}`;
    case 'after':
      return `the success of ${listed(causedBy?.runs?.map(({ job, run }) => `${job} (run ${run})`) ?? [])}`;
    case 'arrival':
      return `a change in ${listed(causedBy?.sources ?? [])}`;
  }
}
