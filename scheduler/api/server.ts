import swagger from '@fastify/swagger';
import Fastify, { type FastifyError, type FastifyReply } from 'fastify';
import {
  jsonSchemaTransform,
  jsonSchemaTransformObject,
  serializerCompiler,
  validatorCompiler,
  type ZodTypeProvider,
} from 'fastify-type-provider-zod';
import { explain, failureReport, UnionyardError } from '../../jobs/errors.ts';
import { LIMITS } from '../../jobs/limits.ts';
import type { Credentials } from '../access/credentials.ts';
import { openMetrics } from '../metrics.ts';
import type { SchedulerServices } from '../services.ts';
import { accessRoutes } from './access-routes.ts';
import { contentRoutes } from './content-routes.ts';
import { datasetRoutes } from './dataset-routes.ts';
import { definitionRoutes } from './definition-routes.ts';
import { eventRoutes } from './event-routes.ts';
import { healthRoutes } from './health-routes.ts';
import { jobRoutes } from './job-routes.ts';
import { pageRoutes, redirectToPage } from './page-routes.ts';
import { describeRole, enforceRoles } from './roles.ts';
import type { App } from './route-kit.ts';
import { runRoutes } from './run-routes.ts';
import { addSecurityHeaders } from './security-headers.ts';
import { uploadRoutes } from './upload-routes.ts';

const ROUTES = [
  accessRoutes,
  definitionRoutes,
  jobRoutes,
  runRoutes,
  eventRoutes,
  datasetRoutes,
  contentRoutes,
  uploadRoutes,
  pageRoutes,
];

function explainRequest(error: FastifyError): UnionyardError {
  if (error.validation)
    return new UnionyardError(
      'usage',
      error.validation
        .map((issue) => `${issue.instancePath.slice(1) || error.validationContext}: ${issue.message}.`)
        .join('\n'),
    );
  if (error.statusCode === 413)
    return new UnionyardError('limit', 'The request is larger than its limit, which is 1 MiB for a job.');
  return error.code?.startsWith('FST_') && (error.statusCode ?? 500) < 500
    ? new UnionyardError('usage', `${error.message}.`)
    : explain(error);
}

export async function buildServer(
  services: SchedulerServices,
  credentials: Credentials,
  version: string,
): Promise<App> {
  const { log } = services;
  const app = Fastify({
    bodyLimit: LIMITS.jobBytes,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: 2000 },
    frameworkErrors: (error, _, reply) =>
      void (reply as FastifyReply).code(400).send(failureReport({ code: 'usage', message: `${error.message}.` })),
  }).withTypeProvider<ZodTypeProvider>();
  app.setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler);
  app.setErrorHandler((cause: FastifyError, request, reply) => {
    const error = explainRequest(cause);
    if (error.code === 'internal') log.error({ route: request.routeOptions.url, stack: cause.stack }, error.message);
    return reply.code(error.handling.http).type('application/json').send(failureReport(error));
  });
  app.setNotFoundHandler(() =>
    Promise.reject(new UnionyardError('not_found', 'There is no such route. /api/openapi.json lists them.')),
  );
  await addSecurityHeaders(app);
  redirectToPage(app);
  enforceRoles(app, credentials);

  const components = { securitySchemes: { token: { type: 'http', scheme: 'bearer' } as const } };
  await app.register(swagger, {
    openapi: { openapi: '3.1.0', info: { title: 'Unionyard', version }, components, security: [{ token: [] }] },
    transform(input) {
      const { url, schema } = jsonSchemaTransform(input);
      return { url, schema: { ...schema, ...describeRole(input.route.config) } };
    },
    transformObject: jsonSchemaTransformObject,
  });
  for (const routes of ROUTES)
    await app.register(async (scope) => routes(scope.withTypeProvider<ZodTypeProvider>(), services, credentials));

  const metrics = openMetrics(services);
  app.addHook('onClose', async () => metrics.close());
  app.get(
    '/metrics',
    { config: { role: 'viewer' }, schema: { summary: 'Prometheus metrics', produces: ['text/plain'] } },
    async (_, reply) => reply.type(metrics.contentType).send(await metrics.read()),
  );
  app.get('/api/openapi.json', { config: { role: 'viewer' }, schema: { summary: 'This document' } }, async () =>
    app.swagger(),
  );

  healthRoutes(app, services);
  return app;
}
