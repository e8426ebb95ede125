import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Definition } from './definition/job-schema.ts';
import { explain, type failureReport, fromFailure, must, UnionyardError } from './errors.ts';
import type { Caller, CreatedToken, Role, TokenView } from './records/access.ts';
import type { Applied, Deployment } from './records/deployment.ts';
import type { FilePage, FileQuery } from './records/input-files.ts';
import type {
  Backfill,
  Backfilled,
  JobDetail,
  JobsExport,
  JobView,
  LogEntry,
  Submission,
  WorkerRecord,
} from './records/job-record.ts';
import type { JobLinks } from './records/lineage.ts';
import type {
  DatasetView,
  Ddl,
  DdlEngine,
  DeletedDataset,
  DownloadFormat,
  ListedDataset,
  PlanReport,
  Preview,
  SheetView,
  VersionView,
} from './records/reports.ts';
import type { RunPage, RunQuery } from './records/run-query.ts';
import type { Permissions, Run, RunSummary } from './records/run-record.ts';
import type { PartitionPage, PartPage, PartQuery } from './records/stored-parts.ts';
import type { TargetView } from './records/target-view.ts';

export interface ClientOptions {
  url: string;
  token: string;
}

interface Call {
  body?: unknown;
  /** Sent as it is, not as JSON. */
  file?: Blob;
  headers?: Record<string, string>;
  signal?: AbortSignal | undefined;
}

const segment = encodeURIComponent;
const datasetPath = (name: string) => `/api/datasets/${name.split('/').map(segment).join('/')}`;
const searchOf = (query: object) =>
  new URLSearchParams(
    Object.entries(query).flatMap(([key, value]): [string, string][] =>
      value === undefined ? [] : [[key, String(value)]],
    ),
  );
const POLL_MILLIS = 200;
/** How long `wait` bears with a server that is restarting. */
const OUTAGE_MILLIS = 60_000;

/** The API of a server, for programs, the commands and the page. Every failure is a `UnionyardError`. */
export class Client {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  async #send(method: string, path: string, { body, file, headers, signal }: Call = {}): Promise<Response> {
    const { url, token } = this.#options;
    const json: Record<string, string> = body === undefined ? {} : { 'content-type': 'application/json' };
    const request = {
      method,
      headers: { authorization: `Bearer ${token}`, ...json, ...headers },
      body: file ?? JSON.stringify(body),
      signal,
    };
    const reply = await fetch(url.replace(/\/$/, '') + path, request).catch((cause) => {
      signal?.throwIfAborted();
      throw new UnionyardError(
        'unavailable',
        `No server answers at ${new URL(url).origin}. Start one with "unionyard serve", or set UNIONYARD_URL.`,
        { cause },
      );
    });
    if (reply.ok) return reply;
    const answer = (await reply.json().catch(() => undefined)) as Partial<ReturnType<typeof failureReport>> | undefined;
    throw fromFailure(
      answer?.error?.code
        ? { ...answer.error, diagnostics: answer.diagnostics }
        : {
            code: 'unavailable',
            message: `${new URL(url).origin} answered ${reply.status}, and not as a Unionyard server would.`,
          },
    );
  }

  async #call<T>(method: string, path: string, call?: Call): Promise<T> {
    return (await this.#send(method, path, call)).json() as Promise<T>;
  }

  /** With `ifVersion`, it is refused unless the saved job has that `version`. "none" stands for no job of that name. */
  submit = (definition: Definition, idempotencyKey?: string, ifVersion?: string): Promise<Submission> =>
    this.#call('POST', `/api/jobs?${searchOf({ ifVersion })}`, {
      body: definition,
      headers: idempotencyKey ? { 'idempotency-key': idempotencyKey } : {},
    });
  /** Refuses and warns as `submit` would, and neither saves nor runs the job. */
  check = (definition: Definition, ifVersion?: string): Promise<Submission> =>
    this.#call('POST', `/api/jobs?${searchOf({ ifVersion, dryRun: true })}`, { body: definition });
  apply = (deployment: Deployment): Promise<Applied> => this.#call('POST', '/api/apply', { body: deployment });
  plan = (definition: Definition, signal?: AbortSignal): Promise<PlanReport> =>
    this.#call('POST', '/api/plan', { body: definition, signal });

  preview = (definition: Definition, signal?: AbortSignal): Promise<Preview> =>
    this.#call('POST', '/api/preview', { body: definition, signal });
  sheets = (definition: Definition, signal?: AbortSignal): Promise<SheetView[]> =>
    this.#call('POST', '/api/sheets', { body: definition, signal });

  jobs = (): Promise<JobView[]> => this.#call('GET', '/api/jobs');
  job = (name: string): Promise<JobDetail> => this.#call('GET', `/api/jobs/${segment(name)}`);
  pause = (name: string): Promise<JobView> => this.#call('POST', `/api/jobs/${segment(name)}/pause`);
  resume = (name: string): Promise<JobView> => this.#call('POST', `/api/jobs/${segment(name)}/resume`);
  trigger = (name: string, permissions: Permissions = {}): Promise<Run> =>
    this.#call('POST', `/api/jobs/${segment(name)}/trigger`, { body: permissions });
  reload = (name: string, glob: string): Promise<Run> =>
    this.#call('POST', `/api/jobs/${segment(name)}/reload`, { body: { glob } });
  backfill = (name: string, request: Backfill): Promise<Backfilled> =>
    this.#call('POST', `/api/jobs/${segment(name)}/backfill`, { body: request });
  deleteJob = (name: string): Promise<{ name: string }> => this.#call('DELETE', `/api/jobs/${segment(name)}`);
  exportJobs = (): Promise<JobsExport> => this.#call('GET', '/api/export');
  importJobs = (jobs: JobsExport): Promise<string[]> => this.#call('POST', '/api/import', { body: jobs });

  runs = (query: RunQuery = {}): Promise<RunPage> => this.#call('GET', `/api/runs?${searchOf(query)}`);
  run = (id: string): Promise<Run> => this.#call('GET', `/api/runs/${segment(id)}`);
  logs = (id: string): Promise<LogEntry[]> => this.#call('GET', `/api/runs/${segment(id)}/logs`);
  cancel = (id: string): Promise<Run> => this.#call('POST', `/api/runs/${segment(id)}/cancel`);
  retry = (id: string, permissions: Permissions = {}): Promise<Run> =>
    this.#call('POST', `/api/runs/${segment(id)}/retry`, { body: permissions });
  jobNames = (): Promise<string[]> => this.#call('GET', '/api/job-names');
  workers = (): Promise<WorkerRecord[]> => this.#call('GET', '/api/workers');

  datasets = (): Promise<ListedDataset[]> => this.#call('GET', '/api/datasets');
  dataset = (name: string): Promise<DatasetView> => this.#call('GET', datasetPath(name));
  target = (name: string): Promise<TargetView> => this.#call('GET', `${datasetPath(name)}/target`);
  versions = (name: string): Promise<VersionView[]> => this.#call('GET', `${datasetPath(name)}/versions`);
  files = (name: string, query: FileQuery = {}): Promise<FilePage> =>
    this.#call('GET', `${datasetPath(name)}/files?${searchOf(query)}`);
  parts = (name: string, query: PartQuery = {}): Promise<PartPage> =>
    this.#call('GET', `${datasetPath(name)}/parts?${searchOf(query)}`);
  partitions = (name: string, query: PartQuery = {}): Promise<PartitionPage> =>
    this.#call('GET', `${datasetPath(name)}/partitions?${searchOf(query)}`);
  lineage = (): Promise<JobLinks[]> => this.#call('GET', '/api/lineage');
  ddl = (name: string, engine: DdlEngine): Promise<Ddl> =>
    this.#call('GET', `${datasetPath(name)}/ddl?for=${segment(engine)}`);
  restore = (name: string, version: number): Promise<{ version: number }> =>
    this.#call('POST', `${datasetPath(name)}/restore`, { body: { version } });
  /** With `store`, it is refused by a server that has another. */
  deleteDataset = (name: string, store?: string): Promise<DeletedDataset> =>
    this.#call('DELETE', `${datasetPath(name)}?${new URLSearchParams(store ? { store } : {})}`);
  upload = (
    name: string,
    fileName: string,
    file: Blob,
    overwrite = false,
    signal?: AbortSignal,
  ): Promise<ListedDataset> =>
    this.#call('PUT', `${datasetPath(name)}/files/${segment(fileName)}?overwrite=${overwrite}`, {
      file,
      headers: { 'content-type': 'application/octet-stream' },
      signal,
    });
  /** One CSV file or workbook, for a spreadsheet. */
  download = (name: string, format: DownloadFormat = 'csv'): Promise<Response> =>
    this.#send('GET', `${datasetPath(name)}/download?format=${format}`);

  me = (): Promise<Caller> => this.#call('GET', '/api/me');
  tokens = (): Promise<TokenView[]> => this.#call('GET', '/api/tokens');
  createToken = (name: string, role: Role): Promise<CreatedToken> =>
    this.#call('POST', '/api/tokens', { body: { name, role } });
  revokeToken = (name: string): Promise<TokenView> => this.#call('DELETE', `/api/tokens/${segment(name)}`);
  link = (): Promise<{ pass: string }> => this.#call('POST', '/api/link');
  session = (): Promise<{ pass: string }> => this.#call('POST', '/api/session');

  /** The run once it has ended. `seen` gets it each time it is asked for. */
  async wait(id: string, { seen, signal }: { seen?: (run: Run) => void; signal?: AbortSignal } = {}): Promise<Run> {
    let answeredAt = Date.now();
    while (true) {
      signal?.throwIfAborted();
      const run = await this.run(id).catch((error) => {
        const isWorthWaiting = explain(error).handling.retry && Date.now() - answeredAt < OUTAGE_MILLIS;
        if (!isWorthWaiting) throw error;
      });
      if (run) {
        answeredAt = Date.now();
        seen?.(run);
        if (run.finishedAt) return run;
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLIS));
    }
  }

  /**
   * Every change to a run, from now until the signal is aborted or the connection ends.
   * `alive` is called at each sign of life, which a server gives every two seconds.
   */
  async *changes(signal: AbortSignal, connected?: () => void, alive?: () => void): AsyncGenerator<RunSummary> {
    const { body } = await this.#send('GET', '/api/events', { signal });
    connected?.();
    // Safari cannot iterate over a stream.
    const events = must(body)
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream({ onComment: alive }))
      .getReader();
    while (true) {
      const { done, value } = await events.read();
      if (done) return;
      if (value.event === 'run') yield JSON.parse(value.data);
    }
  }
}
