import type { Catalog } from '../infra/catalog/catalog.ts';
import type { Coordination } from '../infra/ledger/turns.ts';
import type { Log } from '../infra/log.ts';
import type { Job, Union } from '../jobs/definition/job.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import type { Inputs } from '../jobs/records/lineage.ts';
import type {
  DatasetView,
  Ddl,
  DdlEngine,
  DownloadFormat,
  PlanReport,
  Preview,
  SheetView,
} from '../jobs/records/reports.ts';
import type { SourcesProbe } from '../jobs/records/trigger-records.ts';
import type { Moment } from '../jobs/time/time-range.ts';

/** What the scheduler asks of the code that reads files, which it does not import. */
export interface Reader {
  /** On `submission` the job is to run later, so whether its last window could be run again does not matter. */
  plan(definition: Definition, signal: AbortSignal, cause?: 'plan' | 'submission'): Promise<PlanReport>;
  /** Lists a job's sources, to tell whether a run for this moment should start. */
  probe(job: Job, moment: Moment): Promise<SourcesProbe>;
  preview(definition: Definition, signal: AbortSignal): Promise<Preview>;
  sheets(definition: Definition, signal: AbortSignal): Promise<SheetView[]>;
  /** Makes one file of a dataset, for a spreadsheet. It is there for as long as `deliver` takes. */
  download(
    dataset: string,
    format: DownloadFormat,
    signal: AbortSignal,
    deliver: (bytes: AsyncIterable<Uint8Array>) => Promise<void>,
  ): Promise<unknown>;
  /** Finds what unions read, by any of the ways to name it. Paths are matched against these datasets. */
  inputFinder(datasets: string[]): (union: Union) => Promise<Inputs>;
  ddl(dataset: string, engine: DdlEngine): Promise<Ddl>;
  describe(dataset: string, signal: AbortSignal): Promise<DatasetView>;
}

export interface SchedulerServices extends Coordination {
  catalog: Catalog;
  reader: Reader;
  log: Log;
  notifyUrl: string | undefined;
  keepRunsDays: number;
}
