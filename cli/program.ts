import { Command, InvalidArgumentError, Option } from 'commander';
import { VERSION } from './version.ts';

// Every command is declared here and loaded only when it is called, so that none pays for the others' packages.

/** Runs the named export of a module with the command's arguments and options. */
function lazily<M>(load: () => Promise<M>, name: keyof M) {
  return async (...args: unknown[]) =>
    void (await ((await load())[name] as (...given: unknown[]) => unknown)(...args.slice(0, -1)));
}

const wholeFrom =
  (least: number, most = Number.MAX_SAFE_INTEGER) =>
  (text: string) => {
    if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most)
      throw new InvalidArgumentError(
        `It must be a whole number of at least ${least}${most < 1e6 ? ` and at most ${most}` : ''}.`,
      );
    return Number(text);
  };
const whole = wholeFrom(1);
/** A list may be given with commas, by repeating the flag, or both. A comma inside brackets divides nothing. */
const list = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text.split(/,(?![^(]*\))/).map((item) => item.trim()),
];
const repeated = (text: string, earlier: string[] = []) => [...earlier, text];
const choice = (flags: string, about: string, choices: string[]) => new Option(flags, about).choices(choices);
const json = (command: Command) => command.option('--json', 'print one JSON value');
const waiting = (command: Command) => json(command).option('--wait', 'wait for the run to end');
const permitting = (command: Command) =>
  command
    .option('--allow-missing', 'replace appended rows although their input files are gone')
    .option('--force', "let an older time replace a newer one, or a recurring job discard another's rows");

function withOutput(command: Command): Command {
  return json(command.optionsGroup('Output:'))
    .option('-o, --output <file>', 'a .csv, .tsv or .parquet file, local or s3:// (default: CSV on standard output)')
    .option('--overwrite', 'replace the file if it exists')
    .option('--out-delimiter <character>', 'the delimiter of CSV output')
    .addOption(choice('--out-decimal <mark>', 'the decimal mark of CSV output', ['.', ',']))
    .option('--out-bom', 'write CSV for a spreadsheet: with a byte order mark')
    .option('--out-date-format <format>', 'how CSV output writes dates, such as %d.%m.%Y');
}

function withReading(command: Command): Command {
  return withOutput(
    command
      .optionsGroup('Reading CSV:')
      .option('--delimiter <character>', 'the delimiter, if it is not found')
      .option('--encoding <name>', 'the encoding, if it is not UTF-8, such as windows-1252')
      .option('--date-format <format>', 'how dates are written, such as %d/%m/%Y')
      .addOption(choice('--decimal <mark>', 'the decimal mark', ['.', ',']))
      .option('--header <line>', "the header's line, or false if there is none")
      .option('--nulls <cells>', 'cells that mean null', list)
      .option('--no-quotes', 'quotes are ordinary characters')
      .optionsGroup('Running:')
      .option('--types <column=type>', 'declare types', list)
      .option('--errors-into <dataset>', 'set bad rows aside in this dataset')
      .option('--timezone <zone>', 'the zone of time filters (default: UTC)')
      .option('--parallelism <tasks>', 'the most partitions (default: 30)', whole)
      .option('--cores <threads>', 'the most engine threads (default: 10)', whole),
  );
}

function fileCommands(program: Command): void {
  const files = () => import('./commands/union.ts');
  withReading(
    program
      .command('union')
      .description('union files, folders, globs and s3:// paths into one file')
      .argument('<inputs...>')
      .optionsGroup('Combining:')
      .addOption(
        choice('--operation <name>', 'what to do with the rows', [
          'union',
          'distinct',
          'intersect',
          'intersectAll',
          'except',
          'exceptAll',
        ]),
      )
      .addOption(choice('--match <by>', 'how columns are matched', ['name', 'nameIgnoreCase', 'position']))
      .addOption(choice('--keep <columns>', 'which columns the result has', ['all', 'common']))
      .option('--strict', 'refuse any difference in names, order or types')
      .option('--defaults <column=value>', 'fill a column that an input lacks (repeat for more)', repeated)
      .option('--source-column <name>', "add a column with the input's name")
      .option('--file-column <name>', "add a column with the row's file")
      .option('--order-by <columns>', 'such as "day desc,id", or none', list)
      .optionsGroup('Shaping each input:')
      .option('--columns <names>', 'take only these columns', list)
      .option('--exclude <names>', 'leave these columns out', list)
      .option('--rename <old=new>', 'rename columns', list)
      .option('--where <expression>', 'keep only the rows for which this is true')
      .option('--time-column <name>', 'pick rows by this column, instead of files by their path')
      .option('--from <time>', 'from this time on')
      .option('--before <time>', 'up to, but without, this time')
      .option('--last <length>', 'the last 24h, 30d, ...')
      .option('--min-files <count>', 'refuse an input with fewer files', whole)
      .option('--stable-for <length>', 'how long a file without a last line end must be unchanged (default: 5s)')
      .option('--optional', 'an input without files is no error'),
  ).action(lazily(files, 'union'));

  withReading(
    program
      .command('query')
      .description('run a union that is written in SPL2, KQL or StreamSQL')
      .argument('<text>', 'the query; - reads it from standard input')
      .addOption(choice('--dialect <name>', "the query's language", ['spl', 'kql', 'streamsql']).makeOptionMandatory())
      .option('--in <place>', 'where its names are looked up: a folder, or a workspace/collection', '.')
      .option('--definition', 'print the job that the query becomes'),
  ).action(lazily(files, 'query'));

  const jobs = () => import('./commands/run.ts');
  const at = ['--at <time>', "the time that the run is for, in the job's zone (default: now)"] as const;
  json(
    program
      .command('plan')
      .description('show what a job would do, and every conflict; it writes nothing')
      .argument('<job>'),
  )
    .option(...at)
    .option('--definition', 'print the job with its query compiled and its tables looked up')
    .action(lazily(jobs, 'plan'));
  permitting(json(program.command('run').description('run a job once, in this process').argument('<job>')))
    .option(...at)
    .option('--reload <glob>', 'read these appended files again, and replace their rows')
    .action(lazily(jobs, 'run'));

  const load = () => import('./commands/datasets.ts');
  const datasets = program.command('datasets').description('list, import, export and restore datasets');
  json(
    datasets
      .command('list', { isDefault: true })
      .description('list the datasets')
      .argument('[within]', 'a workspace, or workspace/collection'),
  ).action(lazily(load, 'list'));
  json(datasets.command('show').description("show a dataset's columns and size").argument('<name>')).action(
    lazily(load, 'show'),
  );
  json(
    datasets
      .command('import')
      .description('copy files or folders into a plain dataset')
      .argument('<name>')
      .argument('<files...>'),
  )
    .option('--overwrite', 'replace files of the same name')
    .action(lazily(load, 'importFiles'));
  withReading(datasets.command('export').description('write a dataset as one file').argument('<name>')).action(
    lazily(files, 'exportDataset'),
  );
  json(datasets.command('versions').description("list a dataset's versions").argument('<name>'))
    .option('--limit <count>', 'how many', whole, 20)
    .action(lazily(load, 'versions'));
  json(
    datasets
      .command('restore')
      .description('publish a kept version again')
      .argument('<name>')
      .argument('[version]', 'default: the one before the current', whole),
  ).action(lazily(load, 'restoreVersion'));
}

function serverCommands(program: Command): void {
  const load = () => import('./commands/serve.ts');
  const listening = (command: Command) =>
    command
      .option('--port <number>', 'the port; 0 takes any free one', wholeFrom(0, 65_535), 7420)
      .option('--host <address>', 'the address to listen on', '127.0.0.1');
  const working = (command: Command) =>
    command.option('--cores <count>', "the most engine threads (default: the machine's cores)", whole);
  working(listening(program.command('serve').description('page, API, scheduler and worker in one process'))).action(
    lazily(load, 'serve'),
  );
  listening(program.command('scheduler').description('page, API and scheduler of a cluster')).action(
    lazily(load, 'scheduler'),
  );
  working(program.command('worker').description('a worker of a cluster'))
    .option('--health-port <number>', 'answer /healthz on this port, on loopback', wholeFrom(1, 65_535))
    .action(lazily(load, 'worker'));
}

function clientCommands(program: Command): void {
  const jobs = () => import('./commands/jobs.ts');
  const runs = () => import('./commands/runs.ts');
  waiting(program.command('submit').description('queue a one-time job, or save a recurring one').argument('<job>'))
    .option('--idempotency-key <key>', 'a submission with the same key is not run again')
    .action(lazily(jobs, 'submit'));

  const saved = program.command('jobs').description('manage recurring jobs');
  const named = (name: string, about: string) => saved.command(name).description(about).argument('<name>');
  json(saved.command('list', { isDefault: true }).description('list the recurring jobs')).action(lazily(jobs, 'list'));
  json(named('show', "show a job's schedule, last outcome and missing windows"))
    .option('--definition', 'print the job file')
    .action(lazily(jobs, 'show'));
  json(named('pause', 'start no more runs; queued ones still finish')).action(lazily(jobs, 'pause'));
  json(named('resume', 'go on, and catch up')).action(lazily(jobs, 'resume'));
  permitting(waiting(named('trigger', 'run the job now'))).action(lazily(jobs, 'trigger'));
  waiting(named('reload', 'read appended files again, and replace their rows'))
    .argument('<glob>')
    .action(lazily(jobs, 'reload'));
  permitting(waiting(named('backfill', 'run past windows that the target lacks')))
    .requiredOption('--from <time>', "in the job's zone")
    .requiredOption('--before <time>', 'not included')
    .option('--all', 'also run the windows that are published')
    .option('--dry-run', 'only list the windows')
    .action(lazily(jobs, 'backfill'));
  json(named('delete', 'delete the job; its data stays')).action(lazily(jobs, 'remove'));
  json(saved.command('export').description('print all jobs with their cursors'))
    .option('-o, --output <file>', 'write to a file')
    .action(lazily(jobs, 'exportAll'));
  json(
    saved
      .command('import')
      .description('save the jobs of an export')
      .argument('[file]', 'default: standard input', '-'),
  ).action(lazily(jobs, 'importAll'));

  const all = program.command('runs').description('see how runs are doing');
  const one = (name: string, about: string) => all.command(name).description(about).argument('<id>');
  json(all.command('list', { isDefault: true }).description('list runs, newest first'))
    .option('--job <name>', 'of this job')
    .addOption(
      choice('--status <status>', 'with this status', [
        'queued',
        'running',
        'succeeded',
        'failed',
        'cancelled',
        'skipped',
      ]),
    )
    .option('--dataset <name>', 'with this target')
    .option('--since <time>', 'recorded since this time, or within this age, such as 24h')
    .option('--before <time>', 'recorded before this time or age')
    .option('--limit <count>', 'how many', whole, 20)
    .option('--cursor <place>', 'go on where an earlier list ended')
    .option('--watch', 'keep the list up to date')
    .action(lazily(runs, 'list'));
  json(one('show', 'show a run in full')).option('--watch', 'follow the run to its end').action(lazily(runs, 'show'));
  json(one('logs', "print a run's log")).action(lazily(runs, 'logs'));
  json(one('cancel', 'stop a run; it publishes nothing')).action(lazily(runs, 'cancel'));
  permitting(waiting(one('retry', 'start a new run for the same window'))).action(lazily(runs, 'retry'));
  json(program.command('workers').description('list the workers and their tasks')).action(lazily(runs, 'workers'));
  program.command('link').description('print a link that signs a browser in').action(lazily(runs, 'link'));
}

export function buildProgram(): Command {
  const program = new Command('unionyard')
    .description('Stack CSV and Parquet files into one dataset, once or on a schedule.')
    .version(VERSION)
    .exitOverride();
  fileCommands(program.commandsGroup('With nothing else running:'));
  serverCommands(program.commandsGroup('Servers:'));
  clientCommands(program.commandsGroup('With a server:'));
  return program;
}
