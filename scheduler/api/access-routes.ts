import { z } from 'zod';
import { ROLES } from '../../jobs/choices.ts';
import {
  callerSchema,
  createdTokenSchema,
  ROLE_TO,
  tokenNameSchema,
  tokenViewSchema,
} from '../../jobs/records/access.ts';
import { type Credentials, checkMayIssue } from '../access/credentials.ts';
import { createToken, listTokens, revokeToken } from '../access/tokens.ts';
import type { SchedulerServices } from '../services.ts';
import { type App, answers } from './route-kit.ts';

const PASSES = [
  ['link', 'A pass for a sign-in link, which lasts an hour. It takes a token'],
  ['session', 'A pass for a browser, which lasts 30 days. It takes a token or the pass of a link'],
] as const;

export function accessRoutes(app: App, services: SchedulerServices, credentials: Credentials): void {
  app.get(
    '/api/me',
    { config: { role: 'viewer' }, schema: { summary: "The caller's name and role", response: answers(callerSchema) } },
    async (request) => request.caller,
  );
  for (const [kind, summary] of PASSES) {
    app.post(
      `/api/${kind}`,
      { config: { role: 'viewer' }, schema: { summary, response: answers(z.object({ pass: z.string() })) } },
      async ({ caller }) => {
        checkMayIssue(caller, kind);
        return { pass: await credentials.issuePass(caller.name, kind) };
      },
    );
  }
  app.get(
    '/api/tokens',
    {
      config: { role: ROLE_TO.manageTokens },
      schema: { summary: 'List the named tokens', response: answers(z.array(tokenViewSchema)) },
    },
    () => listTokens(services),
  );
  app.post(
    '/api/tokens',
    {
      config: { role: ROLE_TO.manageTokens },
      schema: {
        summary: 'Create a named token. A pass cannot',
        body: z.strictObject({ name: tokenNameSchema, role: z.enum(ROLES) }),
        response: answers(createdTokenSchema),
      },
    },
    async ({ body, caller }) => {
      checkMayIssue(caller, 'token');
      const created = await createToken(services, { ...body, createdBy: caller.name });
      services.log.info({ token: body.name, role: body.role, by: caller.name }, 'A token was created.');
      return created;
    },
  );
  app.delete(
    '/api/tokens/:name',
    {
      config: { role: ROLE_TO.manageTokens },
      schema: {
        summary: 'Revoke a token, with its passes and event streams',
        params: z.object({ name: z.string() }),
        response: answers(tokenViewSchema),
      },
    },
    async ({ params, caller }) => {
      const revoked = await revokeToken(services, params.name);
      services.log.info({ token: params.name, by: caller.name }, 'A token was revoked.');
      return revoked;
    },
  );
}
