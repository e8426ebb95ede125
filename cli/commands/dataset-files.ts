import { heldFiles } from '../../infra/catalog/held-files.ts';
import type { FileQuery, HeldFile } from '../../jobs/records/input-files.ts';
import { type JsonFlag, present } from '../terminal/output.ts';
import { table, timeInWords, windowInWords } from '../terminal/table.ts';
import { servicesFor } from './datasets.ts';

function noteOf({ status, reason, window, deliveredAs }: HeldFile): string {
  if (status === 'set aside') return `set aside: ${reason}`;
  if (deliveredAs) return `loaded as ${deliveredAs}`;
  return window ? `for ${windowInWords(window)}` : '';
}

export async function listFiles(name: string, flags: JsonFlag & Pick<FileQuery, 'match' | 'run'>): Promise<void> {
  const { match, run } = flags;
  const { files } = await heldFiles(servicesFor(name).catalog, name, { match, run, limit: Infinity });
  const row = (each: HeldFile) => [each.file, each.run, timeInWords(each.time), each.read, each.rows, noteOf(each)];
  present(files, flags, () =>
    files.length > 0
      ? table(['file', 'run', 'time', 'read', 'rows', 'note'], files.map(row))
      : `${name} holds no ${(match ?? run) === undefined ? 'input' : 'such'} file.`,
  );
}
