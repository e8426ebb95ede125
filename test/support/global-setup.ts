import { provide } from './programs.mjs';
import { makeBucket, startRedis, startS3 } from './servers.mjs';

export default async function setup(project) {
  const { UNIONYARD_TEST_REDIS_URL: url, UNIONYARD_TEST_S3_URL: endpoint } = process.env;
  project.provide('chromium', provide('chromium'));
  project.provide('compose', provide('compose'));
  project.provide('python', provide('deltalake'));
  if (!url) provide('redis');
  const s3 = endpoint ? await makeBucket(endpoint).then(() => ({ endpoint })) : await startS3();
  const redis = url ? { url } : await startRedis();
  project.provide('redis', redis.url);
  project.provide('s3', s3.endpoint);
  return () => Promise.all([redis.stop?.(), s3.stop?.()]);
}
