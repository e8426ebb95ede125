import { z } from 'zod';
import { placeOf } from '../../infra/ledger/ledger.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import { ROLE_TO } from '../../jobs/records/access.ts';
import { logEntrySchema, workerSchema } from '../../jobs/records/job-record.ts';
import { boundOf, runPageSchema, runQuerySchema } from '../../jobs/records/run-query.ts';
import { permissionsSchema, runSchema } from '../../jobs/records/run-record.ts';
import { cancelRun, findRun, jobNames, liveWorkers, retryRun, withReasons } from '../runs.ts';
import type { SchedulerServices } from '../services.ts';
import { type App, answers } from './route-kit.ts';

const params = z.object({ id: z.string() });

export function runRoutes(app: App, services: SchedulerServices): void {
  const { ledger, now } = services;
  app.get(
    '/api/runs',
    {
      config: { role: 'viewer' },
      schema: { summary: 'List runs, newest first', querystring: runQuerySchema, response: answers(runPageSchema) },
    },
    async ({ query }) => {
      const { limit = 50 } = query;
      const found = await ledger.runs({
        ...query,
        since: boundOf(query.since, now()),
        before: boundOf(query.before, now()),
        limit: limit + 1,
      });
      const runs = found.slice(0, limit);
      return {
        runs: await withReasons(services, runs),
        next: found.length > limit ? placeOf(must(runs.at(-1))) : null,
      };
    },
  );
  app.get(
    '/api/runs/:id',
    { config: { role: 'viewer' }, schema: { summary: 'Show a run', params, response: answers(runSchema) } },
    async (request) => must((await withReasons(services, [await findRun(services, request.params.id)]))[0]),
  );
  app.get(
    '/api/runs/:id/logs',
    {
      config: { role: 'viewer' },
      schema: { summary: "A run's log", params, response: answers(z.array(logEntrySchema)) },
    },
    async (request) => ledger.log((await findRun(services, request.params.id)).id),
  );
  app.post(
    '/api/runs/:id/cancel',
    { config: { role: ROLE_TO.runJobs }, schema: { summary: 'Cancel a run', params, response: answers(runSchema) } },
    async (request) => {
      const run = await cancelRun(services, request.params.id, { by: request.caller.name });
      if (run.status !== 'cancelled')
        throw new UnionyardError(
          'refused',
          `Run ${run.id} cannot be cancelled: it has already ${run.status === 'skipped' ? 'been skipped' : run.status}.`,
        );
      return run;
    },
  );
  app.post(
    '/api/runs/:id/retry',
    {
      config: { role: ROLE_TO.runJobs },
      schema: {
        summary: 'Start a new run for the same time and window',
        params,
        body: permissionsSchema.nullish(),
        response: answers(runSchema),
      },
    },
    (request) => retryRun(services, request.params.id, request.body ?? {}, request.caller.name),
  );
  app.get(
    '/api/job-names',
    {
      config: { role: 'viewer' },
      schema: { summary: 'Name every job that is saved or has runs', response: answers(z.array(z.string())) },
    },
    () => jobNames(services),
  );
  app.get(
    '/api/workers',
    {
      config: { role: 'viewer' },
      schema: { summary: 'List the workers that are alive', response: answers(z.array(workerSchema)) },
    },
    () => liveWorkers(services),
  );
}
