import { randomUUID } from 'node:crypto';
import * as s3 from '@aws-sdk/client-s3';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { addressOf } from './location.ts';
import type { S3Connection } from './s3-connection.ts';
import { md5 } from './s3-upload.ts';

/** Fails unless the server refuses a second write under If-None-Match, as every commit relies on. */
export async function checkConditionalWrites(connection: S3Connection, folder: string): Promise<void> {
  const probe = `${folder}/probe-${randomUUID()}`;
  const address = addressOf(probe);
  const Body = Buffer.from('probe');
  const write = { ...address, Body, ContentMD5: md5(Body) };
  await connection.ask(probe, new s3.PutObjectCommand(write));
  // Some servers reject the header, and others ignore it.
  const rewrite = new s3.PutObjectCommand({ ...write, IfNoneMatch: '*' });
  const { status } = await connection.answer([400, 412, 501], probe, rewrite);
  await connection.ask(probe, new s3.DeleteObjectCommand(address));
  if (status === 412) return;
  const words = `${connection.server} does not honour conditional writes (If-None-Match) in ${address.Bucket}, so two runs could both publish the same version. Nothing was published. Use a folder, or one of the stores that docs/s3.md lists.`;
  throw new UnionyardError('misconfigured', diagnostic('store_unsupported', words));
}
