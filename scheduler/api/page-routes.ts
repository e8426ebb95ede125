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
