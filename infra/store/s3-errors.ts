import type { _Error } from '@aws-sdk/client-s3';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { addressOf } from './location.ts';

/** What the SDK adds to an error that a server has answered. */
interface Answered {
  $metadata?: { httpStatusCode?: number };
  $response?: { headers?: Record<string, string | undefined> };
}

/** A request, in the words of a message. */
interface Asked {
  server: string;
  /** As S3 names it, such as CopyObject. */
  action: string;
  location: string;
}

/** Servers disagree on the names of errors, but not on their status. */
export const statusOf = (error: unknown): number | undefined => (error as Answered).$metadata?.httpStatusCode;

export const headerOf = (error: unknown, name: string): string | undefined =>
  (error as Answered).$response?.headers?.[name];

/** An answer without a body, as any to HEAD is, has no name. The SDK then makes one up. */
export const isNameless = (error: unknown): boolean => /^(Unknown(Error)?|Error|\d+)$/.test((error as Error).name);

const KEYS = 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';
const TRANSIENT_STATUSES = [200, 206, 404, 408, 409, 429];

const ADVICE: [RegExp, string][] = [
  [/^(InvalidAccessKeyId|SignatureDoesNotMatch|InvalidToken)$/, `Check ${KEYS}, or the profile's keys.`],
  [/^(ExpiredToken|TokenRefreshRequired)$/, 'The session has ended. Renew its keys.'],
  [/^RequestTimeTooSkewed$/, "Set this machine's clock right."],
  [/^InvalidObjectState$/, 'The file is archived, and S3 gives it out only after a RestoreObject request.'],
  [/^KMS\./, 'Check the state of the KMS key that the file is encrypted with.'],
  [
    /^(PermanentRedirect|IllegalLocationConstraintException|AuthorizationHeaderMalformed)$/,
    'The bucket is in another region, which S3 does not name. Set AWS_REGION to it.',
  ],
];

function adviceOn({ name, message }: Error, status: number): string | undefined {
  const known = ADVICE.find(([names]) => names.test(name));
  if (known) return known[1];
  if (status !== 401 && status !== 403) return undefined;
  // A server's own message can repeat the access key, so only the permission that it names is passed on.
  const permission = /\bperform: ((?:s3|kms):\w+)/.exec(message)?.[1];
  if (permission) return `Allow these keys ${permission}.`;
  return `Check ${KEYS}, and that their policy allows what docs/s3.md lists.`;
}

function refusal(error: Error, status: number, { server, action, location }: Asked): UnionyardError {
  const answer = isNameless(error) ? `status ${status}` : `${status} ${error.name}`;
  const isTransient = status >= 500 || TRANSIENT_STATUSES.includes(status) || error.name === 'RequestTimeout';
  const fact = `${server} ${isTransient ? 'failed' : 'refused'} ${action} for ${location} (${answer}).`;
  const message = [fact, adviceOn(error, status)].filter(Boolean).join(' ');
  if (isTransient) return new UnionyardError('unavailable', message);
  return new UnionyardError('misconfigured', diagnostic('s3_refused', message, { file: location }));
}

/** DeleteObjects answers 200, and lists the keys that it failed for. */
export function notDeleted({ Key, Code = 'Unknown', Message = '' }: _Error, bucket: string, server: string) {
  const asked = { server, action: 'DeleteObjects', location: `s3://${bucket}/${Key}` };
  return refusal({ name: Code, message: Message }, Code === 'AccessDenied' ? 403 : 500, asked);
}

export function explainS3(cause: unknown, asked: Asked): UnionyardError {
  if (cause instanceof UnionyardError) return cause;
  const { server, location } = asked;
  const { name, code } = cause as NodeJS.ErrnoException;
  if (name === 'CredentialsProviderError')
    return new UnionyardError('misconfigured', `There are no keys for ${location}. Set ${KEYS}, or AWS_PROFILE.`);
  if (name === 'NoSuchBucket') {
    const words = `${server} has no bucket "${addressOf(location).Bucket}". Create it, or mend the name.`;
    return new UnionyardError('misconfigured', words);
  }
  const status = statusOf(cause);
  if (status !== undefined) return refusal(cause as Error, status, asked);
  const why = /Abort|Timeout/.test(name) ? 'it does not answer' : (code ?? name);
  return new UnionyardError(
    'unavailable',
    `Cannot reach ${server} for ${location} (${why}). Check AWS_ENDPOINT_URL, and that the server is running.`,
  );
}
