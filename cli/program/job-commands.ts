import type { Command } from '@commander-js/extra-typings';
import { allowMissing, force, json, variables, wait } from '../flag-values.ts';

const loadJobs = () => import('../commands/jobs.ts');
const loadApply = () => import('../commands/apply.ts');

export function jobCommands(program: Command): void {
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
