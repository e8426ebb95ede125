import type { Command, OptionValues } from '@commander-js/extra-typings';
import { COMPRESSIONS, DIALECTS, KEEPS, MATCHES, OPERATIONS } from '../../jobs/choices.ts';
import { choice, integerFrom, json, list, positiveInteger, repeated } from '../flag-values.ts';

// The commands that write rows to a file or to standard output. The types of their flags follow from the declarations.

function withReading<Args extends unknown[], Flags extends OptionValues>(command: Command<Args, Flags>) {
  return command
    .optionsGroup('Reading CSV:')
    .option('--delimiter <character>', 'the delimiter, if it is not found')
    .option('--encoding <name>', 'the encoding, if it is not UTF-8, such as windows-1252')
    .option('--date-format <format>', 'how dates are written, such as %d/%m/%Y (repeat for more)', repeated)
    .addOption(choice('--decimal <mark>', 'the decimal mark', ['.', ',']))
    .option('--header <line>', "the header's line, true for the first, or false if there is none")
    .option('--nulls <cells>', 'cells that mean null', list)
    .option('--quotes', 'quotes are meant, whatever they enclose')
    .option('--no-quotes', 'quotes are ordinary characters')
    .addOption(choice('--escape <style>', 'what stands before a quote within quotes', ['backslash']))
    .addOption(choice('--short-rows <action>', 'read the cells missing at the end of a row as null', ['pad']))
    .option('--comment <prefix>', 'pass over lines that start with this, such as "#"')
    .option('--footer <lines>', 'pass over this many lines at the end', integerFrom(0))
    .optionsGroup('Running:')
    .option('--types <column=type>', 'declare types', list)
    .option('--errors-into <dataset>', 'set bad rows aside in this dataset')
    .addOption(choice('--bad-files <action>', 'record a file that cannot be read there, and go on', ['setAside']))
    .option('--timezone <zone>', 'the zone of time filters (default: UTC)')
    .option('--parallelism <tasks>', 'the most partitions (default: 30)', positiveInteger)
    .option('--cores <threads>', 'the most engine threads (default: 10)', positiveInteger)
    .optionsGroup('Output:')
    .addOption(json())
    .option(
      '-o, --output <file>',
      'a .csv, .csv.gz, .tsv, .jsonl, .parquet or .xlsx file, local or s3:// (default: CSV on standard output)',
    )
    .option('--overwrite', 'replace the file if it exists')
    .addOption(choice('--compression <codec>', 'of the output; gzip is for CSV and JSON Lines', COMPRESSIONS))
    .option('--out-delimiter <character>', 'the delimiter of CSV output')
    .addOption(choice('--out-decimal <mark>', 'the decimal mark of CSV output', ['.', ',']))
    .option('--out-bom', 'write CSV for a spreadsheet: with a byte order mark')
    .option('--out-date-format <format>', 'how CSV output writes dates, such as %d.%m.%Y');
}

export const unionCommand = (program: Command) =>
  withReading(
    program
      .command('union')
      .description('union files, folders, zip archives, globs, s3:// paths and - into one file')
      .argument('<inputs...>')
      .optionsGroup('Combining:')
      .addOption(choice('--operation <name>', 'what to do with the rows', OPERATIONS))
      .option('--key <columns>', 'the columns that identify a row, for latest and diff', list)
      .option('--latest-by <column>', 'the column whose greatest value wins')
      .addOption(choice('--ties <row>', 'which row wins otherwise (default: last)', ['last', 'first']))
      .addOption(choice('--null-keys <action>', 'take a null in a key for a value', ['keep']))
      .addOption(choice('--match <by>', 'how columns are matched', MATCHES))
      .addOption(choice('--keep <columns>', 'which columns the result has', KEEPS))
      .option('--strict', 'refuse any difference in names, order or types')
      .option('--defaults <column=value>', 'fill a column that an input lacks (repeat for more)', repeated)
      .option('--source-column <name>', "add a column with the input's name")
      .option('--file-column <name>', "add a column with the row's file")
      .option('--order-by <columns>', 'such as "day desc,id", or none', list)
      .optionsGroup('Checking the result:')
      .option('--min-rows <count>', 'fail with fewer rows', integerFrom(0))
      .option('--max-rejected <rows>', 'fail if more rows go to --errors-into: a count, or a share such as 1%')
      .option('--not-null <columns>', 'fail if one of these holds a null', list)
      .option('--unique <columns>', 'fail if their combination repeats', list)
      .option('--rule <name=expression>', 'fail if this is false for a row (repeat for more)', repeated)
      .optionsGroup('Shaping each input:')
      .option('--sheet <sheet>', "of a workbook: a name, a number from 1, or '*' for every visible sheet")
      .option('--from-path <pattern>', "add columns from the end of a file's path, such as 'orders_{day:%Y%m%d}.csv'")
      .option('--columns <names>', 'take only these columns', list)
      .option('--exclude <names>', 'leave these columns out', list)
      .option('--rename <old=new>', 'rename columns; several old names may lead to one new name', list)
      .option('--add <name=expression>', 'add or replace a column (repeat for more)', repeated)
      .option('--where <expression>', 'keep only the rows for which this is true')
      .option('--time-column <name>', 'pick rows by this column, instead of files by their path')
      .option('--from <time>', 'from this time on')
      .option('--before <time>', 'up to, but without, this time')
      .option('--last <length>', 'the last 24h, 30d, ...')
      .option('--min-files <count>', 'refuse an input with fewer files', positiveInteger)
      .option('--stable-for <length>', 'how long a file without a last line end must be unchanged (default: 5s)')
      .option('--optional', 'an input without files is no error'),
  );

export const queryCommand = (program: Command) =>
  withReading(
    program
      .command('query')
      .description('run a union that is written in SPL2, KQL or StreamSQL')
      .argument('<text>', 'the query; - reads it from standard input')
      .addOption(choice('--dialect <name>', "the query's language", DIALECTS).makeOptionMandatory())
      .option('--in <place>', 'where its names are looked up: a folder, or a workspace/collection', '.')
      .option('--definition', 'print the job that the query becomes'),
  );

export const exportCommand = (datasets: Command) =>
  withReading(datasets.command('export').description('write a dataset as one file').argument('<name>'));

type FlagsOf<Declare extends (parent: Command) => { opts(): object }> = ReturnType<ReturnType<Declare>['opts']>;

export type UnionFlags = FlagsOf<typeof unionCommand>;
export type QueryFlags = FlagsOf<typeof queryCommand>;
export type ReadingFlags = FlagsOf<typeof exportCommand>;
export type OutputFlags = Pick<
  ReadingFlags,
  'json' | 'output' | 'overwrite' | 'compression' | 'outDelimiter' | 'outDecimal' | 'outBom' | 'outDateFormat'
>;
