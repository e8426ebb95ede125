import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { digestOf } from '../../infra/catalog/digest.ts';
import { REJECT_COLUMNS } from '../../jobs/records/reject-columns.ts';
import type { Batch } from '../../jobs/records/version.ts';
import type { BadFile } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import type { Task } from '../tasks/task.ts';
import { recordOf } from './input-records.ts';

/** A bad file's one row for the errors dataset, and what its batch remembers so that the file is not tried again. */
export interface BadFileRow extends Required<Pick<Batch, 'inputs' | 'unreadable'>> {
  row: ResolvedFile;
}

/** Equal for a file that was only touched, or tried again in vain, so that its new row takes the place of the old. */
export const identityOf = ({ inputs, unreadable }: Pick<Batch, 'inputs' | 'unreadable'>): string =>
  digestOf([inputs.map(({ file, size }) => [file, size]), unreadable?.fault.code, unreadable?.fault.line]);

/** Writes a row into `folder` for each bad file that the errors dataset does not know yet. */
export function writeBadFileRows(
  badFiles: BadFile[],
  origin: Task['origin'],
  folder: string,
  catalog: Catalog,
): Promise<BadFileRow[]> {
  const fresh = badFiles.filter(({ isNew }) => isNew);
  return pLimit(8).map(fresh, async ({ file, source, fault, reading }) => {
    const { parquetWriteBuffer } = await import('hyparquet-writer');
    const line = fault.line === undefined ? undefined : BigInt(fault.line);
    const reason = `the whole file is set aside: ${fault.message}`;
    const cells: Record<string, unknown> = { ...origin, source, file: file.label, line, reason };
    const columnData = REJECT_COLUMNS.map(({ name, type }) => ({
      name,
      type: type.kind === 'text' ? ('STRING' as const) : ('INT64' as const),
      data: [cells[name] ?? null],
    }));
    const bytes = Buffer.from(parquetWriteBuffer({ columnData }));
    const location = `${folder}/bad-file-${randomUUID()}.parquet`;
    await catalog.store.put(location, bytes);
    const row = { location, size: bytes.length, stamp: '', label: 'bad rows', folders: [] };
    return { row, inputs: [recordOf(catalog, file)], unreadable: { fault, reading } };
  });
}
