import { allSources } from '../../jobs/definition/job.ts';
import { type Draft, nameOf, namesFor, withSource } from './draft.ts';

export const EVERY_SHEET = '*';

/** A dataset that has just got files. */
export interface Uploaded {
  source: { dataset: string; files?: string | undefined };
  /** The visible sheets of its workbooks that have data. */
  sheets: string[];
}

/** Files that are about to be uploaded, and their dataset if that is settled. */
export interface Chosen {
  files: File[];
  into?: string | undefined;
}

export function chooseFiles(take: (files: File[]) => void): void {
  const picker = Object.assign(document.createElement('input'), { type: 'file', multiple: true });
  picker.addEventListener('change', () => take([...(picker.files ?? [])]));
  picker.click();
}

export const datasetFor = (file: File): string =>
  nameOf({ path: file.name })
    .replace(/[^\p{L}\p{M}\p{N}_-]+/gu, '_')
    .replace(/^[_-]+|_+$/g, '')
    .slice(0, 100) || 'upload';

/** A second source for the next day's file would give every row twice. */
export const isOnCanvas = ({ cards }: Draft, dataset: string): boolean =>
  allSources(cards.map(({ source }) => source)).some(
    (source) => source.dataset === dataset || `${source.path}/`.includes(`/${dataset}/`),
  );

/** Adds a source for each of these sheets, or one without any. */
export function withUpload(draft: Draft, { source }: Uploaded, sheets: string[] = []): Draft {
  const own = namesFor(source.dataset);
  if (sheets.length <= 1) return withSource(draft, { ...source, sheet: sheets[0] }, own);
  return sheets.reduce((next, sheet) => withSource(next, { ...source, sheet }, [sheet, `${own[0]}-${sheet}`]), draft);
}
