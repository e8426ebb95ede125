import { Command, Option } from '@commander-js/extra-typings';
import { DDL_ENGINES, STATUSES } from '../jobs/choices.ts';
import { choice, integerFrom, json, positiveInteger, variables } from './flag-values.ts';
import { exportCommand, queryCommand, unionCommand } from './row-commands.ts';
import { tokenCommands } from './token-commands.ts';
import { VERSION } from './version.ts';

// A command is loaded only when it is called, so that none pays for the others' packages.
const loadUnion = () => import('./commands/union.ts');
const loadRun = () => import('./commands/run.ts');
const loadDatasets = () => import('./commands/datasets.ts');
const loadDeletion = () => import('./commands/delete-dataset.ts');
const loadFiles = () => import('./commands/dataset-files.ts');
const loadServe = () => import('./commands/serve.ts');
const loadJobs = () => import('./commands/jobs.ts');
const loadApply = () => import('./commands/apply.ts');
const loadRuns = () => import('./commands/runs.ts');

const wait = () => new Option('--wait', 'wait for the run to end');
const allowMissing = () => new Option('--allow-missing', 'replace appended rows although their input files are gone');
const force = () =>
  new Option(
    '--force',
    "let an older time replace a newer one, a job discard another's rows, or a merge change its key",
  );
const at = () => new Option('--at <time>', "the time that the run is for, in the job's zone (default: now)");
const limit = () => new Option('--limit <count>', 'how many').argParser(positiveInteger).default(20);
const port = () =>
  new Option('--port <number>', 'the port; 0 takes any free one').argParser(integerFrom(0, 65_535)).default(7420);
const host = () => new Option('--host <address>', 'the address to listen on').default('127.0.0.1');
const cores = () =>
  new Option('--cores <count>', "the most engine threads (default: the machine's cores)").argParser(positiveInteger);

function fileCommands(program: Command): void {
  unionCommand(program).action(async (inputs, flags) => (await loadUnion()).union(inputs, flags));
  queryCommand(program).action(async (text, flags) => (await loadUnion()).query(text, flags));
  program
    .command('plan')
    .description('show what a job would do, and every conflict; it writes nothing')
    .argument('<job>')
    .addOption(json())
    .addOption(at())
    .addOption(variables())
    .option('--definition', 'print the job with its query compiled and its tables looked up')
    .action(async (job, flags) => (await loadRun()).plan(job, flags));
  program
    .command('run')
    .description('run a job once, in this process')
    .argument('<job>')
    .addOption(json())
    .addOption(allowMissing())
    .addOption(force())
    .addOption(at())
    .addOption(variables())
    .option('--reload <glob>', 'read these appended files again, and replace their rows')
    .action(async (job, flags) => (await loadRun()).run(job, flags));
}

function datasetCommands(program: Command): void {
  const datasets = program.command('datasets').description('list, import, export, restore and delete datasets');
  datasets
    .command('list', { isDefault: true })
    .description('list the datasets')
    .argument('[within]', 'a workspace, or workspace/collection')
    .addOption(json())
    .action(async (within, flags) => (await loadDatasets()).list(within, flags));
  datasets
    .command('show')
    .description("show a dataset's columns and size")
    .argument('<name>')
    .addOption(json())
    .action(async (name, flags) => (await loadDatasets()).show(name, flags));
  datasets
    .command('ddl')
    .description('print the statement that makes a dataset a table of another engine')
    .argument('<name>')
    .addOption(choice('--for <engine>', 'the engine', DDL_ENGINES).makeOptionMandatory())
    .addOption(json())
    .action(async (name, flags) => (await loadDatasets()).ddl(name, flags));
  datasets
    .command('import')
    .description('copy files or folders into a plain dataset')
    .argument('<name>')
    .argument('<files...>', 'files, folders, globs, pipes, or - for standard input')
    .addOption(json())
    .option('--overwrite', 'replace files of the same name')
    .option('--as <file>', 'the name that one file or pipe gets in the dataset')
    .action(async (name, files, flags) => (await loadDatasets()).importFiles(name, files, flags));
  exportCommand(datasets).action(async (name, flags) => (await loadUnion()).exportDataset(name, flags));
  datasets
    .command('versions')
    .description("list a dataset's versions")
    .argument('<name>')
    .addOption(json())
    .addOption(limit())
    .action(async (name, flags) => (await loadDatasets()).versions(name, flags));
  datasets
    .command('files')
    .description('list the input files that a dataset holds, and those that were set aside')
    .argument('<name>')
    .option('--match <glob>', "only files that fit: a name, or the end of a path, such as '2026-03/*.csv'")
    .option('--run <id>', 'only the files of this run')
    .addOption(json())
    .action(async (name, flags) => (await loadFiles()).listFiles(name, flags));
  datasets
    .command('restore')
    .description('publish a kept version again')
    .argument('<name>')
    .argument('[version]', 'default: the one before the current', positiveInteger)
    .addOption(json())
    .action(async (name, version, flags) => (await loadDatasets()).restoreVersion(name, version, flags));
  datasets
    .command('delete')
    .description('delete a dataset that no saved job uses, with all its versions')
    .argument('<name>')
    .addOption(json())
    .option('--yes', 'really delete it')
    .action(async (name, flags) => (await loadDeletion()).deleteDataset(name, flags));
}

function serverCommands(program: Command): void {
  program
    .command('serve')
    .description('page, API, scheduler and worker in one process')
    .addOption(port())
    .addOption(host())
    .addOption(cores())
    .action(async (flags) => (await loadServe()).serve(flags));
  program
    .command('scheduler')
    .description('page, API and scheduler of a cluster')
    .addOption(port())
    .addOption(host())
    .action(async (flags) => (await loadServe()).scheduler(flags));
  program
    .command('worker')
    .description('a worker of a cluster')
    .addOption(cores())
    .option('--health-port <number>', 'answer /healthz on this port, on loopback', integerFrom(1, 65_535))
    .action(async (flags) => (await loadServe()).worker(flags));
}

function jobCommands(program: Command): void {
  program
    .command('submit')
    .description('queue a one-time job, or save a recurring one')
    .argument('<job>')
    .addOption(json())
    .addOption(wait())
    .addOption(variables())
    .option('--if-version <version>', 'refuse unless the saved job has this version; "none" for a new job')
    .option('--idempotency-key <key>', 'a submission with the same key is not run again')
    .action(async (job, flags) => (await loadJobs()).submit(job, flags));
  program
    .command('apply')
    .description("make the server's recurring jobs match these job files and folders")
    .argument('<paths...>')
    .addOption(json())
    .addOption(variables())
    .option('--prune', 'delete the jobs that were applied from these paths and are no longer there')
    .option('--dry-run', 'only check, and show the difference')
    .option('--set <name>', 'know the set by this name, and not by its repository and paths')
    .action(async (paths, flags) => (await loadApply()).apply(paths, flags));

  const jobs = program.command('jobs').description('manage recurring jobs');
  const ofJob = (name: string, about: string) =>
    jobs.command(name).description(about).argument('<name>').addOption(json());
  jobs
    .command('list', { isDefault: true })
    .description('list the recurring jobs')
    .addOption(json())
    .action(async (flags) => (await loadJobs()).list(flags));
  ofJob('show', "show a job's schedule, last outcome and missing windows")
    .option('--definition', 'print the job file')
    .action(async (name, flags) => (await loadJobs()).show(name, flags));
  ofJob('pause', 'start no more runs; queued ones still finish').action(async (name, flags) =>
    (await loadJobs()).pause(name, flags),
  );
  ofJob('resume', 'go on, and catch up').action(async (name, flags) => (await loadJobs()).resume(name, flags));
  ofJob('trigger', 'run the job now')
    .addOption(wait())
    .addOption(allowMissing())
    .addOption(force())
    .action(async (name, flags) => (await loadJobs()).trigger(name, flags));
  ofJob('reload', 'read appended files again, and replace their rows')
    .argument('<glob>')
    .addOption(wait())
    .action(async (name, glob, flags) => (await loadJobs()).reload(name, glob, flags));
  ofJob('backfill', 'run past windows that the target lacks')
    .addOption(wait())
    .addOption(allowMissing())
    .addOption(force())
    .requiredOption('--from <time>', "in the job's zone")
    .requiredOption('--before <time>', 'not included')
    .option('--all', 'also run the windows that are published')
    .option('--dry-run', 'only list the windows')
    .action(async (name, flags) => (await loadJobs()).backfill(name, flags));
  ofJob('delete', 'delete the job; its data stays').action(async (name, flags) =>
    (await loadJobs()).remove(name, flags),
  );
  jobs
    .command('export')
    .description('print all jobs with their cursors')
    .addOption(json())
    .option('-o, --output <file>', 'write to a file')
    .action(async (flags) => (await loadJobs()).exportAll(flags));
  jobs
    .command('import')
    .description('save the jobs of an export')
    .argument('[file]', 'default: standard input', '-')
    .addOption(json())
    .action(async (file, flags) => (await loadJobs()).importAll(file, flags));
}

function runCommands(program: Command): void {
  const runs = program.command('runs').description('see how runs are doing');
  const ofRun = (name: string, about: string) =>
    runs.command(name).description(about).argument('<id>').addOption(json());
  runs
    .command('list', { isDefault: true })
    .description('list runs, newest first')
    .addOption(json())
    .option('--job <name>', 'of this job')
    .addOption(choice('--status <status>', 'with this status', STATUSES))
    .option('--dataset <name>', 'with this target')
    .option('--since <time>', 'recorded since this time, or within this age, such as 24h')
    .option('--before <time>', 'recorded before this time or age')
    .addOption(limit())
    .option('--cursor <place>', 'go on where an earlier list ended')
    .option('--watch', 'keep the list up to date')
    .action(async (flags) => (await loadRuns()).list(flags));
  ofRun('show', 'show a run in full')
    .option('--watch', 'follow the run to its end')
    .action(async (id, flags) => (await loadRuns()).show(id, flags));
  ofRun('logs', "print a run's log").action(async (id, flags) => (await loadRuns()).logs(id, flags));
  ofRun('cancel', 'stop a run; it publishes nothing').action(async (id, flags) => (await loadRuns()).cancel(id, flags));
  ofRun('retry', 'start a new run for the same window')
    .addOption(wait())
    .addOption(allowMissing())
    .addOption(force())
    .action(async (id, flags) => (await loadRuns()).retry(id, flags));
  program
    .command('workers')
    .description('list the workers and their tasks')
    .addOption(json())
    .action(async (flags) => (await loadRuns()).workers(flags));
}

export function buildProgram(): Command {
  const program = new Command('unionyard')
    .description('Stack CSV, Parquet, JSON and Excel files into one dataset, once or on a schedule.')
    .version(VERSION)
    .exitOverride();

  program.commandsGroup('With nothing else running:');
  fileCommands(program);
  datasetCommands(program);

  program.commandsGroup('Servers:');
  serverCommands(program);

  program.commandsGroup('With a server:');
  jobCommands(program);
  runCommands(program);
  tokenCommands(program);
  return program;
}
