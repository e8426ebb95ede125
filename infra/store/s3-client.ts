import { S3Client } from '@aws-sdk/client-s3';
import { loadSharedConfigFiles } from '@smithy/core/config';

/**
 * The SDK has no time limit of its own: without this, a stalled reply would hang for ever. A server may take its time
 * to copy or join a large file, but not to list one or to give a small one.
 */
const SILENCE_MILLIS = { looking: 4000, moving: 15_000 };
export type Use = keyof typeof SILENCE_MILLIS;

export const endpointOf = (env: NodeJS.ProcessEnv): string | undefined =>
  env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;

/** The SDK's own search ignores AWS_DEFAULT_REGION, and ends by calling the metadata address of EC2. */
export async function configuredRegion(env: NodeJS.ProcessEnv): Promise<string> {
  const stated = env.AWS_REGION || env.AWS_DEFAULT_REGION;
  if (stated) return stated;
  const { credentialsFile, configFile } = await loadSharedConfigFiles({
    ...(env.AWS_SHARED_CREDENTIALS_FILE && { filepath: env.AWS_SHARED_CREDENTIALS_FILE }),
    ...(env.AWS_CONFIG_FILE && { configFilepath: env.AWS_CONFIG_FILE }),
  });
  const profile = env.AWS_PROFILE || 'default';
  return credentialsFile[profile]?.region || configFile[profile]?.region || 'us-east-1';
}

export function openClient(env: NodeJS.ProcessEnv, region: string, use: Use): S3Client {
  const endpoint = endpointOf(env);
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = env;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  return new S3Client({
    region,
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
