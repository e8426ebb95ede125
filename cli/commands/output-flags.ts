import { type Output, suitsFormat, toOutput } from '../../jobs/definition/job.ts';
import type { Definition, Format } from '../../jobs/definition/job-schema.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { quoted } from '../../jobs/wording.ts';
import type { OutputFlags } from '../program/row-commands.ts';

/** The object without its unset keys, or nothing if all are. */
export function setKeysOf<T extends object>(object: T): Partial<T> | undefined {
  const entries = Object.entries(object).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? (Object.fromEntries(entries) as Partial<T>) : undefined;
}

/** What the output's name says. Without a name, the rows go to standard output as CSV. */
function kindOfOutput(output: string | undefined): { extension: string; isGzip: boolean } {
  if (output === undefined) return { extension: 'csv', isGzip: false };
  const [ending] = /\.((csv|tsv|jsonl|ndjson)(\.gz)?|parquet|xlsx)$/.exec(output.toLowerCase()) ?? [];
  if (!ending)
    throw new UnionyardError(
      'usage',
      `The output's name must end in .csv, .tsv or .jsonl, which .gz may follow, or in .parquet or .xlsx, and ${quoted(output)} does not.`,
    );
  const [, extension = '', packing] = ending.split('.');
  return { extension, isGzip: packing !== undefined };
}

const isJsonLines = (extension: string) => extension === 'jsonl' || extension === 'ndjson';

function checkCompression({ output, compression }: OutputFlags, format: Format, isGzip: boolean): void {
  if (!compression) return;
  if (!suitsFormat(compression, format))
    throw new UnionyardError(
      'usage',
      '--compression takes snappy or zstd for Parquet, and gzip for CSV and JSON Lines.',
    );
  if (compression !== 'gzip' || isGzip) return;
  if (output !== undefined)
    throw new UnionyardError('usage', `Readers know gzip by the file's name, so call it ${quoted(`${output}.gz`)}.`);
  if (process.stdout.isTTY) throw new UnionyardError('usage', 'A terminal cannot show gzip. Add -o FILE.csv.gz.');
}

export function targetOf(flags: OutputFlags): object {
  const { output, outDelimiter, outDecimal, outBom, outDateFormat, json } = flags;
  const { extension, isGzip } = kindOfOutput(output);
  const format = extension === 'parquet' ? 'parquet' : 'csv';
  if (json && output === undefined)
    throw new UnionyardError('usage', '--json needs -o FILE, because the rows would go to standard output too.');
  const csv = setKeysOf({
    delimiter: outDelimiter ?? (extension === 'tsv' ? 'tab' : undefined),
    decimal: outDecimal,
    bom: outBom,
    dateFormat: outDateFormat,
  });
  if (format === 'parquet' && csv)
    throw new UnionyardError('usage', 'The --out-… flags are for CSV output, not for Parquet.');
  if (isJsonLines(extension) && csv)
    throw new UnionyardError('usage', 'The --out-… flags are for CSV output, not for JSON Lines.');
  if (extension === 'xlsx' && (csv || flags.compression))
    throw new UnionyardError('usage', '--compression and the --out-… flags are not for a workbook.');
  checkCompression(flags, format, isGzip);
  return setKeysOf({ format, compression: isGzip ? 'gzip' : flags.compression, csv }) ?? {};
}

/** No target can be JSON Lines, so a definition stands for it with CSV, which takes the same compression. */
export function outputOf(definition: Definition, flags: OutputFlags): Output {
  const output = toOutput(definition.target ?? {});
  return isJsonLines(kindOfOutput(flags.output).extension) ? { ...output, format: 'jsonl' } : output;
}

export const formOf = ({ output }: OutputFlags): 'xlsx' | undefined =>
  kindOfOutput(output).extension === 'xlsx' ? 'xlsx' : undefined;
