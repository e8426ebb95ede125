import type { Example } from '../../../../jobs/cells/profile.ts';
import { diagnostic, say, setting } from '../../../../jobs/diagnostics.ts';
import type { FileNotice } from '../../../../jobs/file-findings.ts';
import { listed, quoted } from '../../../../jobs/wording.ts';

export interface HeadFindings {
  /** What stood above the header. */
  passedOver: string[];
  /** The names that were given to columns whose own name an earlier column has. */
  numbered: string[];
}

const TOTALS = /^\s*((grand )?totals?|sum|summe|gesamt)[\s:]*$/i;

export const isTotalsLabel = (cell: string): boolean => TOTALS.test(cell);

export const NO_ROWS = diagnostic('no_rows', 'has a header but no rows.');

export function headNotices({ passedOver, numbered }: HeadFindings): FileNotice[] {
  const notices: FileNotice[] = [];
  if (passedOver.length > 0) {
    const lines = listed(
      passedOver.map((line) => quoted(line, 120)),
      10,
    );
    const text = say`has text above its header, which was passed over: ${lines}. If the header is there, ${setting('csv.header')} names its line.`;
    notices.push(diagnostic('text_above_header', text));
  }
  if (numbered.length > 0) {
    const names = listed(numbered.map((name) => quoted(name)));
    notices.push(
      diagnostic('repeated_names', `repeats names in its header, so the later columns are numbered: ${names}.`),
    );
  }
  return notices;
}

/** `last` is the first value of a file's last row. */
export function totalsNotice(last: Example | undefined): FileNotice[] {
  if (!last || !isTotalsLabel(last.value)) return [];
  const place = last.line === undefined ? 'has a last row that' : `line ${last.line}`;
  const words = say`${place} looks like a totals row (${quoted(last.value)}), and is kept as data. ${setting('where')} can leave it out.`;
  return [diagnostic('totals_row', words, { line: last.line, value: last.value })];
}
