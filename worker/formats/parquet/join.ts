import { must } from '../../../jobs/errors.ts';
import type { Seam } from '../join.ts';
import { type Footer, footerBytes, MAGIC } from './footer.ts';
import { localFooter } from './local-files.ts';

/** The parts have the same schema. Their row groups are listed under one footer. */
export function parquetSeam(): Seam {
  let whole: Footer | undefined;
  return {
    async bodyOf(path, offset) {
      const { footer } = await localFooter(path);
      const start = whole ? MAGIC.length : 0;
      const shift = offset - start;
      whole ??= { ...footer, groups: [] };
      for (const { rows, chunks } of footer.groups)
        whole.groups.push({
          rows,
          chunks: chunks.map((chunk) => ({ ...chunk, start: chunk.start + shift, end: chunk.end + shift })),
        });
      return { start, end: footer.groups.at(-1)?.chunks.at(-1)?.end ?? MAGIC.length };
    },
    ending: () => footerBytes(must(whole)),
  };
}
