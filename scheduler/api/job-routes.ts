import { z } from 'zod';
import { ROLE_TO } from '../../jobs/records/access.ts';
import { appliedSchema, deploymentSchema } from '../../jobs/records/deployment.ts';
import {
  backfilledSchema,
  backfillSchema,
  exportSchema,
  jobDetailSchema,
  jobViewSchema,
  LEDGER_FORMAT,
} from '../../jobs/records/job-record.ts';
import { permissionsSchema, runSchema } from '../../jobs/records/run-record.ts';
import { apply } from '../apply/apply.ts';
import { backfill } from '../backfill.ts';
import { importJobs } from '../import-jobs.ts';
import { listJobs } from '../job-views.ts';
import { deleteJob, jobDetail, setPaused, trigger } from '../jobs.ts';
import type { SchedulerServices } from '../services.ts';
import { type App, answers, disconnectSignal } from './route-kit.ts';

const params = z.object({ name: z.string() });
const MANY_JOBS_BYTES = 64 * 2 ** 20;

export function jobRoutes(app: App, services: SchedulerServices): void {
  const { ledger } = services;
  app.get(
    '/api/jobs',
    {
      config: { role: 'viewer' },
      schema: { summary: 'List the recurring jobs', response: answers(z.array(jobViewSchema)) },
      // Each definition was checked when it was saved. Checking hundreds again would hold up every other request.
      serializerCompiler: () => JSON.stringify,
    },
    () => listJobs(services),
  );
  app.get(
    '/api/jobs/:name',
    {
      config: { role: 'viewer' },
      schema: { summary: 'Show a recurring job', params, response: answers(jobDetailSchema) },
    },
    (request) => jobDetail(services, request.params.name),
  );
  app.delete(
    '/api/jobs/:name',
    {
      config: { role: ROLE_TO.editJobs },
      schema: { summary: 'Delete a recurring job. Its data stays', params, response: answers(params) },
    },
    (request) => deleteJob(services, request.params.name, request.caller.name).then(() => request.params),
  );
  for (const verb of ['pause', 'resume']) {
    app.post(
      `/api/jobs/:name/${verb}`,
      {
        config: { role: ROLE_TO.editJobs },
        schema: {
          summary: `${verb === 'pause' ? 'Pause' : 'Resume'} a recurring job`,
          params,
          response: answers(jobViewSchema),
        },
      },
      (request) => setPaused(services, request.params.name, verb === 'pause', request.caller.name),
    );
  }
  app.post(
    '/api/jobs/:name/trigger',
    {
      config: { role: ROLE_TO.runJobs },
      schema: {
        summary: 'Run a recurring job now',
        params,
        body: permissionsSchema.nullish(),
        response: answers(runSchema),
      },
    },
    (request) => trigger(services, request.params.name, request.body ?? {}, request.caller.name),
  );
  app.post(
    '/api/jobs/:name/reload',
    {
      config: { role: ROLE_TO.runJobs },
      schema: {
        summary: 'Read appended files again under the present definition, and replace their rows',
        params,
        body: z.strictObject({ glob: permissionsSchema.shape.reload.unwrap() }),
        response: answers(runSchema),
      },
    },
    (request) => trigger(services, request.params.name, { reload: request.body.glob }, request.caller.name),
  );
  app.post(
    '/api/jobs/:name/backfill',
    {
      config: { role: ROLE_TO.runJobs },
      schema: { summary: 'Run past windows', params, body: backfillSchema, response: answers(backfilledSchema) },
    },
    (request) => backfill(services, request.params.name, request.body, request.caller.name),
  );
  app.post(
    '/api/apply',
    {
      config: { role: ROLE_TO.editJobs },
      bodyLimit: MANY_JOBS_BYTES,
      schema: {
        summary: 'Check a set of recurring jobs, and then save all that differ',
        body: deploymentSchema,
        response: answers(appliedSchema),
      },
    },
    (request, reply) => apply(services, request.body, request.caller.name, disconnectSignal(reply)),
  );
  app.get(
    '/api/export',
    {
      config: { role: 'viewer' },
      schema: { summary: 'Export the recurring jobs with their cursors', response: answers(exportSchema) },
    },
    async () => ({ format: LEDGER_FORMAT, jobs: await ledger.list('job') }),
  );
  app.post(
    '/api/import',
    {
      config: { role: ROLE_TO.editJobs },
      bodyLimit: MANY_JOBS_BYTES,
      schema: { summary: 'Import an export', body: exportSchema, response: answers(z.array(z.string())) },
    },
    (request) => importJobs(services, request.body, request.caller.name),
  );
}
