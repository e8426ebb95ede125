import { must } from '../../../jobs/errors.ts';
import type { Seam } from '../join.ts';
import { endOfChunks, type Footer, footerBytes, MAGIC, movedBy } from './footer.ts';
import { localFooter } from './local-files.ts';

/** The parts have the same schema. Their row groups are listed under one footer. */
export function parquetSeam(): Seam {
  let whole: Footer | undefined;
  return {
    async bodyOf(path, offset) {
      const { footer } = await localFooter(path);
      const start = whole ? MAGIC.length : 0;
      whole ??= { ...footer, groups: [] };
      for (const group of footer.groups) whole.groups.push(movedBy(offset - start, group));
      return { start, end: endOfChunks(footer) };
    },
    ending: () => footerBytes(must(whole)),
  };
}
