import { z } from 'zod';
import { heldFiles } from '../../infra/catalog/held-files.ts';
import { storedPartitions, storedParts } from '../../infra/catalog/stored-parts.ts';
import { datasetNameOf } from '../../jobs/definition/dataset-name.ts';
import { filePageSchema, fileQuerySchema } from '../../jobs/records/input-files.ts';
import { jobLinksSchema } from '../../jobs/records/lineage.ts';
import { partitionPageSchema, partPageSchema, partQuerySchema } from '../../jobs/records/stored-parts.ts';
import { lineage } from '../lineage.ts';
import type { SchedulerServices } from '../services.ts';
import { DATASET_PATH, params } from './dataset-routes.ts';
import { type App, answers } from './route-kit.ts';

/** What datasets are made from, and of. */
export function contentRoutes(app: App, services: SchedulerServices): void {
  const { catalog } = services;
  app.get(
    `${DATASET_PATH}/files`,
    {
      config: { role: 'viewer' },
      schema: {
        summary: 'The input files that a dataset holds, and those that were set aside, by name',
        params,
        querystring: fileQuerySchema,
        response: answers(filePageSchema),
      },
    },
    (request) => heldFiles(catalog, datasetNameOf(request.params), request.query),
  );
  app.get(
    `${DATASET_PATH}/parts`,
    {
      config: { role: 'viewer' },
      schema: {
        summary: "The parts of a published dataset's current version, in row order",
        params,
        querystring: partQuerySchema,
        response: answers(partPageSchema),
      },
    },
    (request) => storedParts(catalog, datasetNameOf(request.params), request.query),
  );
  app.get(
    `${DATASET_PATH}/partitions`,
    {
      config: { role: 'viewer' },
      schema: {
        summary: "The partition folders of a published dataset's current version, by their values",
        params,
        querystring: partQuerySchema,
        response: answers(partitionPageSchema),
      },
    },
    (request) => storedPartitions(catalog, datasetNameOf(request.params), request.query),
  );
  app.get(
    '/api/lineage',
    {
      config: { role: 'viewer' },
      schema: { summary: 'What each recurring job reads and writes', response: answers(z.array(jobLinksSchema)) },
    },
    () => lineage(services),
  );
}
