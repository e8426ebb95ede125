import { COUNTED } from '../../jobs/plan/selection.ts';
import { formatOf } from '../formats/registry.ts';
import { type PlacedScan, scanQuickly } from './scan-files.ts';
import type { Workbench, Write } from './workbench.ts';

/** The engine cannot plan a query that is nested much deeper. */
const MOST_SCANS = 100;

/** Text is converted for each reading, which is too costly to risk twice. */
const isCheapToRead = ({ pieces }: PlacedScan) => formatOf(pieces[0].file).splicing !== undefined;

/** Gives `write` the rows of these scans in one query, with nothing gathered first. It is false if it could not. */
export async function scanTogether(bench: Workbench, scans: PlacedScan[], write: Write): Promise<boolean> {
  if (scans.length > MOST_SCANS || !scans.every(isCheapToRead)) return false;
  // A failure in rows that an earlier stage has counted is final, and should name the right file.
  if (scans.some(({ stream }) => stream.source === COUNTED)) return false;
  const reading: Workbench = { ...bench, tallies: [] };
  const isRead = await scanRest(reading, scans, [], write);
  if (isRead) bench.tallies.push(...reading.tallies.toReversed());
  return isRead;
}

/** A scan counts its rows after its query has run, so each stays open while the later ones are added. */
async function scanRest(
  bench: Workbench,
  [scan, ...rest]: PlacedScan[],
  selects: string[],
  write: Write,
): Promise<boolean> {
  if (!scan) {
    await write(selects.join(' UNION ALL '));
    return true;
  }
  let isRestRead = false;
  const isRead = await scanQuickly(bench, scan, async (select) => {
    isRestRead = await scanRest(bench, rest, [...selects, `(${select})`], write);
    return undefined;
  });
  return isRead && isRestRead;
}
