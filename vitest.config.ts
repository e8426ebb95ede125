import { defineConfig } from 'vitest/config';

const MOCKING = ['test/worker/colliding-hashes.test.ts', 'test/worker/exchange.test.ts'];

const each = {
  setupFiles: 'test/support/each-file.ts',
  testTimeout: 120_000,
  hookTimeout: 120_000,
  maxWorkers: 3,
  maxConcurrency: 2,
  expect: { poll: { timeout: 60_000, interval: 100 } },
};

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    // Files share their process, and so load the product once. One that mocks a module needs a process of its own.
    projects: [
      { test: { ...each, name: 'shared', include: ['test/**/*.test.ts'], exclude: MOCKING, isolate: false } },
      { test: { ...each, name: 'apart', include: MOCKING } },
    ],
  },
});
