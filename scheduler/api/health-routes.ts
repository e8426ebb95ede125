import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { UnionyardError } from '../../jobs/errors.ts';
import type { SchedulerServices } from '../services.ts';
import { type App, answers } from './route-kit.ts';

const READY_MILLIS = 3000;

export function healthRoutes(app: App, { ledger, catalog }: SchedulerServices): void {
  const health = (summary: string) => ({
    config: { role: 'anyone' } as const,
    schema: { summary, response: answers(z.object({ status: z.literal('ok') })) },
  });
  app.get('/healthz', health('Whether the process answers'), async () => ({ status: 'ok' as const }));
  app.get('/readyz', health('Whether the ledger takes a write, and the store answers'), async () => {
    // Anyone may ask, so the answer names no address.
    const reach = (fault: string, answer: Promise<unknown>) =>
      Promise.race([answer, sleep(READY_MILLIS, undefined, { ref: false }).then(() => Promise.reject())]).catch(() =>
        Promise.reject(new UnionyardError('unavailable', fault)),
      );
    await Promise.all([
      reach('The ledger takes no writes.', ledger.checkWritable()),
      reach('The store does not answer.', catalog.store.folders(catalog.layout.own)),
    ]);
    return { status: 'ok' as const };
  });
}
