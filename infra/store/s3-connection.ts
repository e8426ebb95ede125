import type { Readable } from 'node:stream';
import * as s3 from '@aws-sdk/client-s3';
import { must } from '../../jobs/errors.ts';
import { addressOf } from './location.ts';
import { configuredRegion, endpointOf, openClient, type Use } from './s3-client.ts';
import { explainS3, headerOf, isNameless, statusOf } from './s3-errors.ts';
import type { Resent } from './store.ts';

type In = s3.ServiceInputTypes;
type Out = s3.ServiceOutputTypes;
type Command<Input extends In, Output extends Out> = s3.$Command<Input, Output, s3.S3ClientResolvedConfig, In, Out>;

interface Sending {
  use?: Use;
  abortSignal?: AbortSignal | undefined;
  resent?: Resent;
}

/** A bucket of another region is answered with a redirect, or with 400 if either region is an opt-in one. */
const WRONG_REGION_STATUSES = [301, 307, 400];
const REGION_HEADER = 'x-amz-bucket-region';
const REGION_NAME = /^[a-z0-9-]+$/;

export const copySourceOf = (location: string): string =>
  location.slice('s3://'.length).split('/').map(encodeURIComponent).join('/');

/** Sends each request to the region of its bucket, and explains what fails. */
export class S3Connection {
  readonly #env: NodeJS.ProcessEnv;
  readonly #configuredRegion: Promise<string>;
  /** By bucket. The SDK's own redirects are repeated for every request, and miss the 400 that a HEAD gets. */
  readonly #regions = new Map<string, string>();
  readonly #clients = new Map<string, s3.S3Client>();
  #isGoogle = false;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
    this.#configuredRegion = configuredRegion(env);
  }

  /** The server, as a message names it. */
  get server(): string {
    const endpoint = endpointOf(this.#env);
    const name = this.#isGoogle ? 'Google Cloud Storage' : 'S3';
    return endpoint && URL.canParse(endpoint) ? `${name} at ${new URL(endpoint).host}` : name;
  }

  async ask<Input extends In, Output extends Out>(
    location: string,
    command: Command<Input, Output>,
    sending: Sending = {},
  ): Promise<Output> {
    return must(await this.askUnless([], location, command, sending));
  }

  /** The answer to a request, or nothing when it has one of these statuses. */
  async askUnless<Input extends In, Output extends Out>(
    statuses: number[],
    location: string,
    command: Command<Input, Output>,
    sending: Sending = {},
  ): Promise<Output | undefined> {
    return (await this.answer(statuses, location, command, sending)).reply;
  }

  /** Fails unless the request succeeds or is answered with one of these statuses. */
  async answer<Input extends In, Output extends Out>(
    statuses: number[],
    location: string,
    command: Command<Input, Output>,
    sending: Sending = {},
  ): Promise<{ status: number | undefined; reply?: Output }> {
    try {
      const reply = await this.#send(addressOf(location).Bucket, command, sending);
      if ((reply.$metadata.attempts ?? 1) > 1) sending.resent?.();
      return { status: reply.$metadata.httpStatusCode, reply };
    } catch (error) {
      const status = statusOf(error);
      if (statuses.includes(status ?? 0) && (error as Error).name !== 'NoSuchBucket') return { status };
      const action = command.constructor.name.replace(/Command$/, '');
      const cause = action === 'HeadObject' ? await this.#withName(error, location, sending) : error;
      throw explainS3(cause, { server: this.server, action, location });
    }
  }

  async #send<Input extends In, Output extends Out>(
    bucket: string,
    command: Command<Input, Output>,
    { use = 'moving', abortSignal }: Sending,
  ): Promise<Output> {
    const region = this.#regions.get(bucket) ?? (await this.#configuredRegion);
    try {
      return await this.#client(region, use).send(command, { abortSignal });
    } catch (error) {
      if (!WRONG_REGION_STATUSES.includes(statusOf(error) ?? 0)) throw error;
      const actual = headerOf(error, REGION_HEADER) ?? (await this.#askRegion(bucket, region, abortSignal));
      if (!actual || actual === region || !REGION_NAME.test(actual)) throw error;
      this.#regions.set(bucket, actual);
      return this.#client(actual, use).send(command, { abortSignal });
    }
  }

  /** HeadBucket names the region even when it is refused. */
  #askRegion(Bucket: string, region: string, abortSignal?: AbortSignal): Promise<string | undefined> {
    const asking = this.#client(region, 'looking').send(new s3.HeadBucketCommand({ Bucket }), { abortSignal });
    return asking.then(
      (reply) => reply.BucketRegion,
      (error) => headerOf(error, REGION_HEADER),
    );
  }

  /** A refused HEAD has no body to name its error in, but a GET of the same file does. */
  async #withName(error: unknown, location: string, sending: Sending): Promise<unknown> {
    const status = statusOf(error);
    if (status === undefined || status >= 500 || !isNameless(error)) return error;
    const address = addressOf(location);
    try {
      const reply = await this.#send(address.Bucket, new s3.GetObjectCommand(address), sending);
      (reply.Body as Readable).destroy();
      return error;
    } catch (named) {
      return statusOf(named) === status ? named : error;
    }
  }

  #client(region: string, use: Use): s3.S3Client {
    const key = `${region} ${use}`;
    const client = this.#clients.get(key) ?? this.#openClient(region, use);
    this.#clients.set(key, client);
    return client;
  }

  #openClient(region: string, use: Use): s3.S3Client {
    const client = openClient(this.#env, region, use);
    // Google's answers give it away under any host name.
    client.middlewareStack.add(
      (next) => async (request) => {
        const result = await next(request);
        this.#isGoogle ||= 'x-guploader-uploadid' in (result.response as { headers: object }).headers;
        return result;
      },
      { step: 'deserialize', priority: 'low' },
    );
    return client;
  }
}
