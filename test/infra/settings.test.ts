import { expect, test } from 'vitest';
import { readSettings } from '../../infra/settings.ts';

test('values are trimmed, and an empty variable counts as not set', () => {
  const env = {
    UNIONYARD_HOME: '/h',
    UNIONYARD_MEMORY: ' 1.5 GiB ',
    UNIONYARD_SOURCE_ROOTS: '/a, ,/b',
    UNIONYARD_REDIS_URL: '',
    UNIONYARD_LOG_LEVEL: ' ',
  };
  expect(readSettings(env)).toMatchObject({
    store: '/h/store',
    memory: 1.5 * 2 ** 30,
    sourceRoots: ['/a', '/b'],
    redisUrl: undefined,
    logLevel: 'info',
    partitionBytes: 16 * 2 ** 20,
    keepRunsDays: 90,
  });
});

test.each([
  ['UNIONYARD_MEMORY', 'lots', 'a size such as 512MB or 4GB'],
  ['UNIONYARD_PARTITION_SIZE', '0', 'a size such as 512MB or 4GB'],
  ['UNIONYARD_REDIS_URL', 'http://:secret@localhost', 'a redis:// or rediss:// URL'],
  ['UNIONYARD_KEEP_RUNS_DAYS', 'week', 'a number of days'],
  ['UNIONYARD_LOG_LEVEL', 'loud', 'debug, info, warn, error or silent'],
])('%s=%s is refused by its name, without its value', (name, value, expected) => {
  expect(() => readSettings({ [name]: value })).toThrow(
    expect.objectContaining({ code: 'misconfigured', message: `${name} must be ${expected}.` }),
  );
});
