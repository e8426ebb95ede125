import { must } from '../../jobs/errors.ts';
import { headersOf } from '../../jobs/plan/build/headers.ts';
import type { PlanReport } from '../../jobs/records/reports.ts';
import { columnsOf } from '../formats/inspect-file.ts';
import type { InspectedFile } from '../formats/inspection.ts';

/** The files, grouped by the columns that they have. */
export function headersIn(inspected: InspectedFile[]): PlanReport['sources'][number]['headers'] {
  const { names, headers } = headersOf({
    files: inspected.map((file) => ({ label: file.label, columns: columnsOf(file) })),
  });
  return headers.map(({ places, files }) => ({ columns: [...places].map((place) => must(names[place])), files }));
}
