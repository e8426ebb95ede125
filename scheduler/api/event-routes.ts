import type { SchedulerServices } from '../services.ts';
import type { App } from './route-kit.ts';

const KEEP_ALIVE_MILLIS = 15_000;
/** A listener that has fallen this far behind is dropped. It can connect again and list what it missed. */
const MOST_UNSENT_BYTES = 4 * 2 ** 20;

export function eventRoutes(app: App, { ledger }: SchedulerServices): void {
  app.get(
    '/api/events',
    {
      schema: {
        summary: 'Server-sent events: a "run" event, with the run\'s summary, whenever a run changes',
        produces: ['text/event-stream'],
      },
    },
    (_, reply) => {
      const { raw } = reply.hijack();
      const send = (text: string) => {
        if (raw.writableLength > MOST_UNSENT_BYTES) raw.destroy();
        else raw.write(text);
      };
      raw.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
      const unwatch = ledger.watch((run) => send(`event: run\ndata: ${JSON.stringify(run)}\n\n`));
      const alive = setInterval(() => send(': alive\n\n'), KEEP_ALIVE_MILLIS);
      send(': connected\n\n');
      raw.once('close', () => {
        unwatch();
        clearInterval(alive);
      });
    },
  );
}
