import type { Command } from '@commander-js/extra-typings';
import { STATUSES } from '../../jobs/choices.ts';
import { allowMissing, choice, force, json, limit, wait } from '../flag-values.ts';

const loadRuns = () => import('../commands/runs.ts');

export function runCommands(program: Command): void {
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
