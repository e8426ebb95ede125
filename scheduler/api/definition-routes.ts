import { z } from 'zod';
import { readJobFile } from '../../jobs/definition/job-file.ts';
import { definitionSchema } from '../../jobs/definition/job-schema.ts';
import { submissionSchema } from '../../jobs/records/job-record.ts';
import { planReportSchema, previewSchema } from '../../jobs/records/reports.ts';
import type { SchedulerServices } from '../services.ts';
import { submit } from '../submit.ts';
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
  app.post(
    '/api/jobs',
    {
      schema: {
        summary: 'Queue a one-time job, or save a recurring one',
        consumes,
        headers,
        body: definitionSchema,
        response: answers(submissionSchema),
      },
    },
    (request, reply) => submit(services, request.body, request.headers['idempotency-key'], disconnectSignal(reply)),
  );
  app.post(
    '/api/plan',
    {
      schema: {
        summary: "A job's columns, files and conflicts. It needs no target",
        consumes,
        body: definitionSchema,
        response: answers(planReportSchema),
      },
    },
    (request, reply) => services.reader.plan(request.body, disconnectSignal(reply)),
  );
  app.post(
    '/api/preview',
    {
      schema: {
        summary: 'The result that the first rows of each source would give',
        consumes,
        body: definitionSchema,
        response: answers(previewSchema),
      },
    },
    (request, reply) => services.reader.preview(request.body, disconnectSignal(reply)),
  );
}
