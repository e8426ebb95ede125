import type { FastifyContextConfig, FastifyRequest } from 'fastify';
import { allSources } from '../../jobs/definition/job.ts';
import type { Definition } from '../../jobs/definition/job-schema.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { type Caller, includesRole, ROLE_TO, type Role } from '../../jobs/records/access.ts';
import { quoted } from '../../jobs/wording.ts';
import { type Credentials, unauthorized } from '../access/credentials.ts';
import type { App } from './route-kit.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The least role that may call the route. For `anyone` it needs no token. */
    role?: Role | 'anyone';
  }
  interface FastifyRequest {
    /** Absent on a route that anyone may call. */
    caller: Caller;
  }
}

export const offeredBy = (request: FastifyRequest): string =>
  request.headers.authorization?.replace(/^Bearer /i, '') ?? '';

function checkRole({ name, role }: Caller, needed: Role, what: string): void {
  if (includesRole(role, needed)) return;
  const message = `${what} needs the role ${needed}, and the token ${quoted(name)} has the role ${role}.`;
  throw new UnionyardError('forbidden', diagnostic('role_needed', message));
}

/** Checks every request against its route's role, before any body is read. */
export function enforceRoles(app: App, credentials: Credentials): void {
  app.decorateRequest('caller');
  app.addHook('onRequest', async (request, reply) => {
    // A route whose author forgot its role stays closed to all but admins.
    const needed = request.is404 ? 'viewer' : (request.routeOptions.config.role ?? 'admin');
    if (needed === 'anyone') return;
    const caller = await credentials.identify(offeredBy(request));
    if (!caller) {
      reply.header('www-authenticate', 'Bearer');
      throw unauthorized();
    }
    checkRole(caller, needed, 'This');
    request.caller = caller;
  });
}

/** What the OpenAPI document says of a route's role. */
export function describeRole({ role }: FastifyContextConfig = {}): object {
  return { 'x-role': role, ...(role === 'anyone' && { security: [] }) };
}

/**
 * A viewer reads datasets, and nothing else. A path or a table could lead to the raw files under the source roots, with
 * the columns that jobs leave out on purpose, and planning for a target looks at the files that it was made from.
 */
export function checkMayLookAtSources(caller: Caller, { sources = [], query, target }: Definition): void {
  const namesFiles = allSources(sources).some((source) => source.path !== undefined || source.table !== undefined);
  if (namesFiles || query !== undefined || target !== undefined)
    checkRole(caller, ROLE_TO.lookAtFiles, 'A plan or a preview with a path, a table, a query or a target');
}
