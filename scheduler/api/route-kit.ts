import type {
  FastifyBaseLogger,
  FastifyInstance,
  FastifyReply,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { UnionyardError } from '../../jobs/errors.ts';
import { diagnosticSchema } from '../../jobs/records/diagnostic-schema.ts';
import { failureSchema } from '../../jobs/records/run-record.ts';

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

const errorSchema = z.object({ error: failureSchema, diagnostics: z.array(diagnosticSchema) }).meta({ id: 'Error' });

/** What a route answers: this on success, and the one error shape otherwise. */
export const answers = <T extends z.ZodType>(schema: T) => ({ 200: schema, default: errorSchema });

/** Aborted when the caller goes away, so that nothing is computed for nobody. */
export function disconnectSignal(reply: FastifyReply): AbortSignal {
  const controller = new AbortController();
  reply.raw.once('close', () => controller.abort(new UnionyardError('cancelled', 'The caller went away.')));
  return controller.signal;
}
