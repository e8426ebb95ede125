import { chunksOf } from '../infra/store/local-file.ts';
import { toUnion } from '../jobs/definition/job.ts';
import type { Reader } from '../scheduler/services.ts';
import { ddlOf } from '../worker/ddl/ddl.ts';
import { describeDataset } from '../worker/destinations/describe-dataset.ts';
import { exportRows } from '../worker/destinations/file.ts';
import { listSheets } from '../worker/destinations/list-sheets.ts';
import { planOnly } from '../worker/destinations/plan-only.ts';
import { planReport } from '../worker/destinations/plan-report.ts';
import { preview } from '../worker/destinations/preview.ts';
import type { RunServices } from '../worker/services.ts';
import { inputFinder } from '../worker/sources/find-inputs.ts';
import { Progress } from '../worker/stages/progress.ts';
import { probeSources } from '../worker/targets/probe-sources.ts';

/** A server answers promptly, so it reads no more than this to make a plan's types certain. */
const SURVEY_BYTES = 32 * 2 ** 20;

const DOWNLOADS = {
  csv: { output: { format: 'csv', csv: { bom: true }, escapesFormulas: true } },
  xlsx: { output: { format: 'csv' }, form: 'xlsx' },
} as const;

/** Lends the scheduler the worker's ways of reading files. */
export function readerOf(services: RunServices): Reader {
  const options = (signal: AbortSignal) => ({ at: services.now(), surveyBytes: SURVEY_BYTES, signal });
  return {
    plan: async (definition, signal, cause) =>
      planReport(definition, await planOnly(definition, services, { ...options(signal), cause })),
    probe: (job, moment) => probeSources(job, moment, services),
    sheets: (definition, signal) => listSheets(definition, services, options(signal)),
    preview: (definition, signal) => preview(definition, services, options(signal)),
    inputFinder: (datasets) => inputFinder(services.catalog, datasets),
    ddl: (dataset, engine) => ddlOf(services.catalog, dataset, engine),
    describe: (dataset, signal) => describeDataset(dataset, services, options(signal)),
    download(dataset, format, signal, deliver) {
      const union = toUnion({ sources: [{ dataset }], orderBy: 'none' });
      return exportRows(
        { union, ...DOWNLOADS[format], signal, progress: new Progress(services.now) },
        services,
        (content) => deliver(chunksOf(content)),
      );
    },
  };
}
