import { Readable } from 'node:stream';
import contentDisposition from 'content-disposition';
import { z } from 'zod';
import { restore } from '../../infra/catalog/restore.ts';
import { DDL_ENGINES } from '../../jobs/choices.ts';
import { datasetNameOf, segmentSchema } from '../../jobs/definition/dataset-name.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { ROLE_TO } from '../../jobs/records/access.ts';
import {
  datasetViewSchema,
  ddlSchema,
  deletedDatasetSchema,
  downloadFormatSchema,
  listedDatasetSchema,
  versionViewSchema,
} from '../../jobs/records/reports.ts';
import { targetViewSchema } from '../../jobs/records/target-view.ts';
import { deleteUnusedDataset } from '../delete-dataset.ts';
import { reviewGapsSoon } from '../health.ts';
import type { SchedulerServices } from '../services.ts';
import { targetView } from '../target-view.ts';
import { type App, answers, disconnectSignal } from './route-kit.ts';

export const DATASET_PATH = '/api/datasets/:workspace/:collection/:dataset';
export const params = z.object({ workspace: segmentSchema, collection: segmentSchema, dataset: segmentSchema });
const CONTENT_TYPES = {
  csv: 'text/csv; charset=utf-8',
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
};
const versionSchema = z.object({ version: z.int().min(1) });

/** Clients disagree about a plain `filename` beyond ASCII, so such a name goes into `filename*`, as UTF-8. */
const attachment = (name: string) => contentDisposition(name, { fallback: name.replace(/[^ -~]/gu, '_') });

export function datasetRoutes(app: App, services: SchedulerServices): void {
  const { catalog, reader, now } = services;
  app.get(
    '/api/datasets',
    {
      config: { role: 'viewer' },
      schema: { summary: 'List the datasets', response: answers(z.array(listedDatasetSchema)) },
    },
    () => catalog.list(),
  );
  app.get(
    DATASET_PATH,
    { config: { role: 'viewer' }, schema: { summary: 'Show a dataset', params, response: answers(datasetViewSchema) } },
    (request, reply) => reader.describe(datasetNameOf(request.params), disconnectSignal(reply)),
  );
  app.delete(
    DATASET_PATH,
    {
      config: { role: ROLE_TO.deleteDatasets },
      schema: {
        summary: 'Delete a dataset that no saved job and no run uses, with all its versions',
        params,
        querystring: z.object({ store: z.string().optional().describe("Refuse unless this is the server's store") }),
        response: answers(deletedDatasetSchema),
      },
    },
    (request) => {
      const { root } = catalog.layout;
      const { store = root } = request.query;
      if (store !== root)
        throw new UnionyardError(
          'refused',
          `Nothing is deleted, because this server's store is ${root} and not ${store}. Make UNIONYARD_STORE and UNIONYARD_URL agree.`,
        );
      return deleteUnusedDataset(services, datasetNameOf(request.params));
    },
  );
  app.get(
    `${DATASET_PATH}/versions`,
    {
      config: { role: 'viewer' },
      schema: { summary: "A dataset's newest 50 versions", params, response: answers(z.array(versionViewSchema)) },
    },
    (request) => catalog.versions(datasetNameOf(request.params), 50),
  );
  app.get(
    `${DATASET_PATH}/target`,
    {
      config: { role: 'viewer' },
      schema: {
        summary: 'The jobs that write a dataset, what it holds and how it is written. It need not exist',
        params,
        response: answers(targetViewSchema),
      },
    },
    (request) => targetView(services, datasetNameOf(request.params)),
  );
  app.get(
    `${DATASET_PATH}/ddl`,
    {
      config: { role: 'viewer' },
      schema: {
        summary: 'The statements that make a dataset a table of another engine',
        params,
        querystring: z.object({ for: z.enum(DDL_ENGINES) }),
        response: answers(ddlSchema),
      },
    },
    (request) => reader.ddl(datasetNameOf(request.params), request.query.for),
  );
  app.get(
    `${DATASET_PATH}/download`,
    {
      config: { role: 'viewer' },
      schema: {
        summary: 'One CSV file or workbook for a spreadsheet, in which no text is a formula',
        params,
        querystring: z.object({ format: downloadFormatSchema.default('csv') }),
        produces: Object.values(CONTENT_TYPES),
      },
    },
    async (request, reply) => {
      const { format } = request.query;
      await reader.download(datasetNameOf(request.params), format, disconnectSignal(reply), async (bytes) => {
        await reply
          .type(CONTENT_TYPES[format])
          .header('content-disposition', attachment(`${request.params.dataset}.${format}`))
          .send(Readable.from(bytes));
      });
    },
  );
  app.post(
    `${DATASET_PATH}/restore`,
    {
      config: { role: ROLE_TO.restore },
      schema: {
        summary: 'Publish a kept version again',
        params,
        body: versionSchema,
        response: answers(versionSchema),
      },
    },
    async (request) => {
      const name = datasetNameOf(request.params);
      const version = await restore(catalog, name, request.body.version, now());
      await reviewGapsSoon(services, name);
      return { version };
    },
  );
}
