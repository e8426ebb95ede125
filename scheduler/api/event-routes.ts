import pLimit from 'p-limit';
import type { Credentials } from '../access/credentials.ts';
import type { SchedulerServices } from '../services.ts';
import { offeredBy } from './roles.ts';
import type { App } from './route-kit.ts';

/** A quiet stream is kept alive this often, which is also how soon it ends with its token or pass. */
const KEEP_ALIVE_MILLIS = 2000;
/** A listener that has fallen this far behind is dropped. It can connect again and list what it missed. */
const MOST_UNSENT_BYTES = 4 * 2 ** 20;

export function eventRoutes(app: App, { ledger }: SchedulerServices, credentials: Credentials): void {
  app.get(
    '/api/events',
    {
      config: { role: 'viewer' },
      schema: {
        summary: 'Server-sent events: a "run" event, with the run\'s summary, whenever a run changes',
        produces: ['text/event-stream'],
      },
    },
    (request, reply) => {
      const { raw } = reply.hijack();
      const inTurn = pLimit(1);
      let unsent = '';
      // Another scheduler may have revoked the token, so it is looked up before every write.
      const flush = async () => {
        const text = unsent;
        unsent = '';
        const caller = await credentials.identify(offeredBy(request)).catch(() => undefined);
        if (raw.writableEnded) return;
        if (raw.writableLength > MOST_UNSENT_BYTES) raw.destroy();
        else if (caller) raw.write(text);
        else raw.end();
      };
      const send = (text: string) => {
        if (unsent === '') void inTurn(flush);
        unsent += text;
      };
      raw.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
      const unwatch = ledger.watch((run) => send(`event: run\ndata: ${JSON.stringify(run)}\n\n`));
      const alive = setInterval(() => send(': alive\n\n'), KEEP_ALIVE_MILLIS);
      raw.write(': connected\n\n');
      raw.once('close', () => {
        unwatch();
        clearInterval(alive);
      });
    },
  );
}
