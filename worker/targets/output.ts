import { formatName, type Output, suitsFormat, type Target } from '../../jobs/definition/job.ts';
import { diagnostic, mention, say, setting, unset } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { Version } from '../../jobs/records/version.ts';

/** How a run writes its parts. `earlier` is the version whose rows it keeps. */
export function outputOf(target: Target, earlier: Version | undefined): Output {
  // Jobs that share a dataset would otherwise undo each other's folders with every run.
  const isShared = earlier?.batches.some((batch) => batch.job !== target.job);
  const partitionBy = target.partitionBy ?? (isShared ? earlier?.output.partitionBy : undefined);
  return { ...encodingOf(target, earlier), partitionBy: partitionBy?.length ? partitionBy : undefined };
}

function encodingOf(target: Target, earlier: Version | undefined): Output {
  const { dataset, format, layout, compression, csv, followsDataset } = target;
  if (!followsDataset || !earlier) return { format, layout, compression, csv };
  const { output } = earlier;
  if (!compression) return output;
  if (suitsFormat(compression, output.format)) return { ...output, compression };
  throw new UnionyardError(
    'conflict',
    diagnostic(
      'unfit_compression',
      say`${dataset} is ${formatName(output)}, which does not go with ${mention('target.compression', compression)}. State the target's ${setting('target.format')} too: ${format} to rewrite the dataset, or ${formatName(output)} with a compression of that format.`,
      { fix: unset('target.compression') },
    ),
  );
}

/** Whether parts that were written in one way may stay in a version that is written in another. */
export function suitsOutput(written: Output, wanted: Output): boolean {
  const settings = ({ format, layout, csv, partitionBy }: Output) =>
    [
      JSON.stringify(partitionBy),
      format,
      layout,
      csv?.delimiter ?? ',',
      csv?.decimal ?? '.',
      !csv?.bom,
      csv?.dateFormat,
    ].join();
  const takesAnyCodec = wanted.format !== 'csv' && !wanted.compression;
  return settings(written) === settings(wanted) && (takesAnyCodec || written.compression === wanted.compression);
}
