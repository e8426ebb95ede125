import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { App } from './route-kit.ts';

const FOLDER = join(dirname(createRequire(import.meta.url).resolve('unionyard/package.json')), 'dist/web');
/** The name of a file in this folder changes with its content. */
const ASSETS = join(FOLDER, 'assets');

export async function pageRoutes(app: App): Promise<void> {
  app.addHook('onRoute', (route) => {
    route.config = { ...route.config, role: 'anyone' };
  });
  await app.register(fastifyStatic, {
    root: FOLDER,
    // Each file is a route of its own, so no request ever names a path on the disk.
    wildcard: false,
    cacheControl: false,
    acceptRanges: false,
    setHeaders(response, file) {
      if (dirname(file) === ASSETS) response.setHeader('cache-control', 'max-age=31536000, immutable');
    },
  });
}

/** The page's routes live after the `#`. A browser that asks for `/runs` is sent to `/#/runs`. */
export function redirectToPage(app: App): void {
  app.addHook('onRequest', async ({ is404, method, url, headers }, reply) => {
    const isNavigation = method === 'GET' && headers.accept?.includes('text/html');
    if (!is404 || !isNavigation || url.startsWith('/api/')) return;
    const [path = ''] = url.split('?');
    const depth = path.slice(1).split('/').length - 1;
    // Relative, since a proxy may mount the server under any path.
    return reply.redirect(`./${'../'.repeat(depth)}#${url}`);
  });
}
