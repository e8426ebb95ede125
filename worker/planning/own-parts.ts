import pLimit from 'p-limit';
import type { Store } from '../../infra/store/store.ts';
import { must } from '../../jobs/errors.ts';
import type { Feed } from '../../jobs/plan/flow.ts';
import type { Part } from '../../jobs/records/version.ts';
import { inspectPart } from '../formats/inspect-file.ts';
import { ownSlots, ownValues } from '../formats/own-rows.ts';
import { publishedAs } from '../sources/resolved-file.ts';
import { piecesOf, type SizedPiece } from './pieces.ts';
import type { Plan } from './plan.ts';

// A merge writes the job's rows aside as parts of the target's format, and reads them back like the target's own.

/** A part, and how to read those of its rows that count. */
export interface PartPiece {
  part: Part;
  piece: SizedPiece;
}

/** The job's rows as parts in a folder of the run, where no reader of the dataset sees them. */
export interface WrittenAside {
  folder: string;
  parts: Part[];
}

/** The rows of such parts, as the job's own feeds give them. They count as one more source, after the target's rows. */
export function deliveredFeed({ columns, feeds, sources }: Plan): Feed {
  const values = ownValues(columns).map((value, at) => ({ ...value, type: must(feeds[0]?.values[at]).type }));
  return { origin: { kind: 'source', index: sources.length + 1 }, values, filters: [], checks: [] };
}

export function deliveredPieces(
  plan: Plan,
  { folder, parts }: WrittenAside,
  dataset: string,
  store: Store,
): Promise<PartPiece[]> {
  const filled = parts.filter((part) => part.rows > 0);
  return pLimit(8).map(filled, async (part) => {
    const location = `${folder}/${part.name}`;
    const published = publishedAs(dataset, plan, part);
    const file = { location, size: part.bytes, stamp: '', label: 'the new rows', folders: [], published };
    const inspected = { ...file, ...(await inspectPart(store, file)), csv: {} };
    const cutting = { store, sizing: plan.sizing, exact: false };
    const { pieces } = await piecesOf(inspected, ownSlots(inspected), undefined, cutting);
    return { part, piece: { ...must(pieces[0]), holds: part.batches } };
  });
}
