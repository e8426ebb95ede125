import { groupBy } from '../../jobs/collections.ts';
import { toUnion } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import type { SheetView } from '../../jobs/records/reports.ts';
import { momentAt } from '../../jobs/time/moment.ts';
import { WORKBOOKS } from '../formats/registry.ts';
import type { RunServices } from '../services.ts';
import { expandTables } from '../sources/expand-tables.ts';
import { type Report, reporting, resolve } from '../sources/resolve.ts';
import type { DryRunOptions } from './unpublished.ts';

const WORKBOOKS_READ = 10;

/** The sheets with data in the last workbooks of a job's sources. What cannot be read is left for its plan to report. */
export async function listSheets(
  definition: Definition,
  { catalog, roots, scratch }: RunServices,
  { at, signal }: DryRunOptions,
): Promise<SheetView[]> {
  const report: Report = { notices: [], problems: [] };
  const union = await expandTables(toUnion(definition), catalog, roots, report);
  const sources = await resolve(union, catalog, { moment: momentAt(union, at), roots }, report);
  const workbooks = sources.flatMap(({ files }) => files).filter(WORKBOOKS.includes);
  const sheets: SheetView[] = [];
  for (const file of workbooks.slice(-WORKBOOKS_READ)) {
    signal.throwIfAborted();
    sheets.push(...(await reporting(report, [], () => WORKBOOKS.sheetsOf(catalog.store, file, scratch))));
  }
  return [...groupBy(sheets, ({ name }) => name)].map(([name, own]) => ({
    name,
    hidden: own.every(({ hidden }) => hidden),
  }));
}
