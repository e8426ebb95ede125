import { type Pinned, readBytes, type Store } from '../../../infra/store/store.ts';
import { unique } from '../../../jobs/collections.ts';
import { type InputFile, isSeekable } from '../../sources/archives/member.ts';
import type { JsonFormat } from '../inspection.ts';
import { LF } from './syntax.ts';

const WINDOW = 256 * 1024;

export const canBeCut = (file: InputFile, { framing, compression, encoding }: JsonFormat): boolean =>
  isSeekable(file) && framing === 'lines' && !compression && encoding === 'utf-8';

/** Places about `step` bytes apart where a row starts. No string holds a line end, so none of them is a guess. */
export async function cutsOf(store: Store, file: Pinned, step: number): Promise<number[]> {
  const cutAfter = async (start: number) => {
    const window = await readBytes(store, file, { start, end: Math.min(file.size - 1, start + WINDOW) });
    const lineEnd = window.indexOf(LF);
    return lineEnd < 0 ? [] : [start + lineEnd + 1];
  };
  const marks = Array.from({ length: Math.round(file.size / step) - 1 }, (_, at) => (at + 1) * step);
  return unique((await Promise.all(marks.filter((mark) => mark < file.size - 1).map(cutAfter))).flat());
}
