import { availableParallelism, homedir, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { UnionyardError } from '../jobs/errors.ts';
import { absolute } from './store/location.ts';

export interface Settings {
  home: string;
  store: string;
  redisUrl: string | undefined;
  redisPrefix: string;
  url: string;
  token: string | undefined;
  /** What one process may use, over all its tasks. */
  memory: number;
  cores: number;
  scratch: string;
  notifyUrl: string | undefined;
  sourceRoots: string[];
  /** The least input that is worth a partition of its own. */
  partitionBytes: number;
  keepRunsDays: number;
  logLevel: string;
  env: NodeJS.ProcessEnv;
}

const SIZE = /^(\d+(?:\.\d+)?) ?([kmgt]?)(?:i?b)?$/i;
const UNITS = ['', 'k', 'm', 'g', 't'];

function parseSize(text: string): number {
  const [, amount, unit = ''] = SIZE.exec(text) ?? [];
  return Math.round(Number(amount) * 1024 ** UNITS.indexOf(unit.toLowerCase()));
}

const size = z
  .string()
  .transform(parseSize)
  .refine((bytes) => bytes > 0, 'a size such as 512MB or 4GB');
const url = (scheme: string) =>
  z
    .string()
    .refine(
      (text) => URL.canParse(text) && new RegExp(`^${scheme}s?://`).test(text),
      `a ${scheme}:// or ${scheme}s:// URL`,
    );

/** Each message says what its variable must be. None quotes the value, which may hold a password. */
const environmentSchema = z.object({
  UNIONYARD_HOME: z.string().default(() => join(homedir(), '.unionyard')),
  UNIONYARD_STORE: z.string().optional(),
  UNIONYARD_REDIS_URL: url('redis').optional(),
  UNIONYARD_REDIS_PREFIX: z.string().default('unionyard'),
  UNIONYARD_URL: url('http').default('http://127.0.0.1:7420'),
  UNIONYARD_TOKEN: z.string().optional(),
  UNIONYARD_MEMORY: size.default(() => Math.round(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2)),
  UNIONYARD_SCRATCH: z.string().default(tmpdir),
  UNIONYARD_NOTIFY_URL: url('http').optional(),
  UNIONYARD_SOURCE_ROOTS: z.string().default(''),
  UNIONYARD_PARTITION_SIZE: size.prefault('16MB'),
  UNIONYARD_KEEP_RUNS_DAYS: z
    .string()
    .transform(Number)
    .refine((days) => days > 0, 'a number of days')
    .default(90),
  UNIONYARD_LOG_LEVEL: z
    .enum(['debug', 'info', 'warn', 'error', 'silent'], 'debug, info, warn, error or silent')
    .default('info'),
});

function parseEnvironment(env: NodeJS.ProcessEnv): z.infer<typeof environmentSchema> {
  // Compose passes a variable that is not set as an empty one.
  const trimmed = Object.entries(env).map(([name, value]) => [name, value?.trim() || undefined]);
  const { data, error } = environmentSchema.safeParse(Object.fromEntries(trimmed));
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) => `${path.join()} must be ${message}.`);
  throw new UnionyardError('misconfigured', problems.join('\n'));
}

export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  const variables = parseEnvironment(env);
  const home = absolute(variables.UNIONYARD_HOME);
  const roots = variables.UNIONYARD_SOURCE_ROOTS.split(',').map((root) => root.trim());
  return {
    home,
    store: absolute(variables.UNIONYARD_STORE ?? join(home, 'store')),
    redisUrl: variables.UNIONYARD_REDIS_URL,
    redisPrefix: variables.UNIONYARD_REDIS_PREFIX,
    url: variables.UNIONYARD_URL,
    token: variables.UNIONYARD_TOKEN,
    memory: variables.UNIONYARD_MEMORY,
    cores: availableParallelism(),
    scratch: absolute(variables.UNIONYARD_SCRATCH),
    notifyUrl: variables.UNIONYARD_NOTIFY_URL,
    sourceRoots: roots.filter(Boolean).map((root) => absolute(root)),
    partitionBytes: variables.UNIONYARD_PARTITION_SIZE,
    keepRunsDays: variables.UNIONYARD_KEEP_RUNS_DAYS,
    logLevel: variables.UNIONYARD_LOG_LEVEL,
    env,
  };
}
