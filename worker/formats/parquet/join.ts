import { FolderStore } from '../../../infra/store/folder-store.ts';
import { writeLocal } from '../../../infra/store/local-file.ts';
import { assemble, localFooter, type PlacedGroup } from './assemble.ts';

/** The files have the same schema. Their row groups are copied under one footer. */
export async function joinParquet(first: string, rest: AsyncGenerator<string>, lasting: boolean): Promise<string> {
  const second = await rest.next();
  if (second.done) return first;
  async function* groupsOf(paths: AsyncIterable<string> | string[]): AsyncGenerator<PlacedGroup> {
    for await (const path of paths) {
      const { file, footer } = await localFooter(path);
      for (const { rows, chunks } of footer.groups)
        yield { rows, chunks: chunks.map((chunk) => ({ chunk, from: file })) };
    }
  }
  async function* groups(known: string[]) {
    yield* groupsOf(known);
    yield* groupsOf(rest);
  }
  const { footer } = await localFooter(first);
  const path = `${first}-joined`;
  await writeLocal(path, assemble(new FolderStore(), footer, groups([first, second.value])), { lasting });
  return path;
}
