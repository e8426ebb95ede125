import { z } from 'zod';
import { readJobFile } from '../../jobs/definition/job-file.ts';
import { definitionSchema } from '../../jobs/definition/job-schema.ts';
import { ROLE_TO } from '../../jobs/records/access.ts';
import { NO_VERSION, submissionSchema } from '../../jobs/records/job-record.ts';
import { planReportSchema, previewSchema, sheetViewSchema } from '../../jobs/records/reports.ts';
import type { SchedulerServices } from '../services.ts';
import { submit } from '../submit.ts';
import { checkMayLookAtSources } from './roles.ts';
import { type App, answers, disconnectSignal } from './route-kit.ts';

const consumes = ['application/json', 'application/yaml'];

/** The routes whose body is a job. */
export function definitionRoutes(app: App, services: SchedulerServices): void {
  // JSON.parse would round a long id among the inline rows.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(consumes, { parseAs: 'string' }, async (_: unknown, body: string | Buffer) =>
    readJobFile(body.toString(), 'The job', (definition) => definition),
  );

  const headers = z.object({
    'idempotency-key': z
      .string()
      .min(1)
      .max(200)
      .optional()
      .describe('A one-time job that is sent again with the same key is not run again'),
  });
  const querystring = z.strictObject({
    ifVersion: z
      .string()
      .min(1)
      .optional()
      .describe(`Refuse unless the saved job has this \`version\`. "${NO_VERSION}" stands for no job of that name`),
    dryRun: z.stringbool().optional().describe('Refuse and warn as usual, but neither save nor run the job'),
  });
  app.post(
    '/api/jobs',
    {
      config: { role: ROLE_TO.editJobs },
      schema: {
        summary: 'Queue a one-time job, or save a recurring one',
        consumes,
        headers,
        querystring,
        body: definitionSchema,
        response: answers(submissionSchema),
      },
    },
    ({ body, headers, query, caller }, reply) => {
      const options = { key: headers['idempotency-key'], ...query, by: caller.name };
      return submit(services, body, options, disconnectSignal(reply));
    },
  );
  app.post(
    '/api/plan',
    {
      config: { role: 'viewer' },
      schema: {
        summary: "A job's columns, files and conflicts. It needs no target",
        consumes,
        body: definitionSchema,
        response: answers(planReportSchema),
      },
    },
    async ({ body, caller }, reply) => {
      checkMayLookAtSources(caller, body);
      return services.reader.plan(body, disconnectSignal(reply));
    },
  );
  app.post(
    '/api/preview',
    {
      config: { role: 'viewer' },
      schema: {
        summary: 'Some rows of the result, and the first row that a run would fail on',
        consumes,
        body: definitionSchema,
        response: answers(previewSchema),
      },
    },
    async ({ body, caller }, reply) => {
      checkMayLookAtSources(caller, body);
      return services.reader.preview(body, disconnectSignal(reply));
    },
  );
  app.post(
    '/api/sheets',
    {
      config: { role: 'viewer' },
      schema: {
        summary: "The sheets that have data, in the last ten workbooks of a job's sources",
        consumes,
        body: definitionSchema,
        response: answers(z.array(sheetViewSchema)),
      },
    },
    async ({ body, caller }, reply) => {
      checkMayLookAtSources(caller, body);
      return services.reader.sheets(body, disconnectSignal(reply));
    },
  );
}
