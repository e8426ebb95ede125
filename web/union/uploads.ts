import type { Source } from '../../jobs/definition/source-schema.ts';
import { type Draft, nameOf, withDataset, withSource } from './draft.ts';

export const EVERY_SHEET = '*';

/** A dataset that has just got files. */
export interface Uploaded {
  dataset: string;
  /** The dataset, or a path to some members of its archives. */
  source: Source;
  /** The visible sheets of its workbooks that have data. */
  sheets: string[];
}

export const datasetFor = (file: File): string =>
  nameOf({ path: file.name })
    .replace(/[^\p{L}\p{M}\p{N}_-]+/gu, '_')
    .replace(/^[_-]+|_+$/g, '')
    .slice(0, 100) || 'upload';

/** Adds a source for each of these sheets, or one without any. What is on the canvas already is not added again. */
export function withUpload(draft: Draft, { dataset, source }: Uploaded, sheets: string[] = []): Draft {
  const isSame = (other: Source) => other.dataset === source.dataset && other.path === source.path;
  const own = nameOf({ dataset });
  if (sheets.length === 0) {
    if (draft.cards.some((card) => isSame(card.source))) return draft;
    return source.dataset ? withDataset(draft, dataset) : withSource(draft, source, [own]);
  }
  const isThere = (sheet: string) => draft.cards.some((card) => isSame(card.source) && card.source.sheet === sheet);
  const namesFor = (sheet: string) => (sheets.length === 1 ? [own] : [sheet, `${own}-${sheet}`]);
  return sheets
    .filter((sheet) => !isThere(sheet))
    .reduce((next, sheet) => withSource(next, { ...source, sheet }, namesFor(sheet)), draft);
}
