import { z } from 'zod';
import { importFile } from '../../infra/catalog/import-file.ts';
import { datasetNameOf } from '../../jobs/definition/dataset-name.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { LIMITS } from '../../jobs/limits.ts';
import { ROLE_TO } from '../../jobs/records/access.ts';
import { listedDatasetSchema } from '../../jobs/records/reports.ts';
import type { SchedulerServices } from '../services.ts';
import { DATASET_PATH, params } from './dataset-routes.ts';
import { type App, answers } from './route-kit.ts';

async function* limited(body: AsyncIterable<Buffer>, announced: number): AsyncGenerator<Buffer> {
  const tooLarge = new UnionyardError(
    'limit',
    'An upload may have at most 5 GiB. Put larger files into the store directly.',
  );
  if (announced > LIMITS.uploadBytes) throw tooLarge;
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > LIMITS.uploadBytes) throw tooLarge;
    yield chunk;
  }
}

export function uploadRoutes(app: App, { catalog }: SchedulerServices): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', async () => undefined);
  const schema = {
    summary: 'Add a file to a plain dataset. The body is the file',
    params: params.extend({ file: z.string() }),
    querystring: z.object({ overwrite: z.stringbool().optional() }),
    response: answers(listedDatasetSchema),
  };
  app.put(`${DATASET_PATH}/files/:file`, { config: { role: ROLE_TO.upload }, schema }, async (request) => {
    const name = datasetNameOf(request.params);
    await importFile(
      catalog,
      name,
      request.params.file,
      limited(request.raw, Number(request.headers['content-length'])),
      request.query.overwrite ?? false,
    );
    return { name, kind: 'plain' as const };
  });
}
