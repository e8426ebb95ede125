import { z } from 'zod';
import { ROLES } from '../choices.ts';

export type Role = (typeof ROLES)[number];

export const includesRole = (held: Role, needed: Role): boolean => ROLES.indexOf(held) >= ROLES.indexOf(needed);

/** The name under which the server's own token acts. */
export const SERVER_TOKEN_NAME = 'UNIONYARD_TOKEN';

export const tokenNameSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w.@-]{0,63}$/, 'must start with a letter or digit, and have at most 64 of them and . _ - @');

export const tokenViewSchema = z
  .object({ name: z.string(), role: z.enum(ROLES), createdAt: z.string(), createdBy: z.string() })
  .meta({ id: 'Token' });
export type TokenView = z.infer<typeof tokenViewSchema>;

/** A named token as the ledger has it. */
export interface TokenRecord extends TokenView {
  hash: string;
}

export const createdTokenSchema = tokenViewSchema.extend({ token: z.string().describe('It is never shown again') });
export type CreatedToken = z.infer<typeof createdTokenSchema>;

export const callerSchema = z
  .object({
    name: z.string().describe("The token's name"),
    role: z.enum(ROLES),
    credential: z.enum(['token', 'link', 'session']).describe('A link and a session are passes that stand in for it'),
    expiresAt: z.string().nullable().describe('When a pass ends'),
  })
  .meta({ id: 'Caller' });
export type Caller = z.infer<typeof callerSchema>;

/** The least role for all that a viewer may not do. The routes enforce it, and the page's controls follow it. */
export const ROLE_TO = {
  lookAtFiles: 'editor',
  editJobs: 'editor',
  runJobs: 'editor',
  upload: 'editor',
  restore: 'editor',
  deleteDatasets: 'admin',
  manageTokens: 'admin',
} as const satisfies Record<string, Role>;
export type Action = keyof typeof ROLE_TO;
