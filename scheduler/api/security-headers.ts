import helmet from '@fastify/helmet';
import type { App } from './route-kit.ts';

const NONE = "'none'";
const SELF = "'self'";

export async function addSecurityHeaders(app: App): Promise<void> {
  await app.register(helmet, {
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: [NONE],
        scriptSrc: [SELF],
        styleSrc: [SELF],
        imgSrc: [SELF],
        connectSrc: [SELF],
        baseUri: [NONE],
        formAction: [NONE],
        frameAncestors: [NONE],
      },
    },
    xFrameOptions: { action: 'deny' },
    // It would bind every service of the host to TLS for a year. That is for the proxy which ends TLS to decide.
    strictTransportSecurity: false,
  });
  // Set on the raw response, as Helmet's are, so that the event stream has it too and an asset can replace it.
  app.addHook('onRequest', async (_, reply) => {
    reply.raw.setHeader('cache-control', 'no-store');
  });
}
