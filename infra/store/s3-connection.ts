import { S3Client } from '@aws-sdk/client-s3';
import { UnionyardError } from '../../jobs/errors.ts';

/** The SDK has no time limit of its own: without this, a stalled reply would hang for ever. */
const SILENCE_MILLIS = { looking: 4000, moving: 15_000 };

const endpointOf = (env: NodeJS.ProcessEnv): string | undefined =>
  env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;

/** A server may take its time to copy or join a large file, but not to list one or to give a small one. */
export function connect(env: NodeJS.ProcessEnv, use: keyof typeof SILENCE_MILLIS): S3Client {
  const endpoint = endpointOf(env);
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = env;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  return new S3Client({
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1',
    followRegionRedirects: true,
    maxAttempts: 5,
    requestHandler: {
      connectionTimeout: 1500,
      socketTimeout: SILENCE_MILLIS[use],
      httpAgent: { maxSockets: 256 },
      httpsAgent: { maxSockets: 256 },
    },
    // Other servers know neither bucket host names nor the SDK's newer checksums. Uploads carry Content-MD5 instead.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    ...(endpoint ? { endpoint, forcePathStyle: true } : {}),
    ...(accessKeyId && secretAccessKey
      ? { credentials: { accessKeyId, secretAccessKey, ...(sessionToken ? { sessionToken } : {}) } }
      : {}),
  });
}

export function addressOf(location: string): { Bucket: string; Key: string } {
  const [Bucket = '', ...key] = location.slice('s3://'.length).split('/');
  return { Bucket, Key: key.join('/') };
}

export const copySourceOf = (location: string): string =>
  location.slice('s3://'.length).split('/').map(encodeURIComponent).join('/');

/** Servers disagree on the names of errors, but not on their status. */
export const statusOf = (error: unknown): number | undefined =>
  (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;

export function explainS3(cause: unknown, location: string, env: NodeJS.ProcessEnv): UnionyardError {
  if (cause instanceof UnionyardError) return cause;
  const { name, code } = cause as NodeJS.ErrnoException;
  const status = statusOf(cause);
  const endpoint = endpointOf(env);
  const server = endpoint && URL.canParse(endpoint) ? `S3 at ${new URL(endpoint).host}` : 'S3';
  // A server's own message can repeat the access key, so only the error's name is passed on.
  const fail = (kind: 'misconfigured' | 'unavailable', message: string) => new UnionyardError(kind, message);
  const keys = 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';
  if (name === 'CredentialsProviderError')
    return fail('misconfigured', `There are no keys for ${location}. Set ${keys}, or AWS_PROFILE.`);
  if (name === 'NoSuchBucket')
    return fail(
      'misconfigured',
      `${server} has no bucket "${addressOf(location).Bucket}". Create it, or mend the name.`,
    );
  if (status === 401 || status === 403)
    return fail(
      'misconfigured',
      `${server} refused access to ${location}. Check ${keys}, and what they are allowed to do.`,
    );
  if (status === undefined)
    return fail(
      'unavailable',
      `Cannot reach ${server} for ${location} (${/Abort|Timeout/.test(name) ? 'it does not answer' : (code ?? name)}). Check AWS_ENDPOINT_URL, and that the server is running.`,
    );
  const passing = status >= 500 || [200, 206, 404, 408, 409, 429].includes(status) || name === 'RequestTimeout';
  return fail(passing ? 'unavailable' : 'misconfigured', `${server} answered ${status} (${name}) for ${location}.`);
}

/** The answer to a request, or nothing when it has one of these statuses. Any other failure is explained. */
export function unless<T>(
  statuses: number[],
  location: string,
  request: Promise<T>,
  env: NodeJS.ProcessEnv,
): Promise<T | undefined> {
  const expected = (error: Error) => statuses.includes(statusOf(error) ?? 0) && error.name !== 'NoSuchBucket';
  return request.catch((error) => (expected(error) ? undefined : Promise.reject(explainS3(error, location, env))));
}
