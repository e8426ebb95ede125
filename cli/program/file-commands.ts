import { type Command, Option } from '@commander-js/extra-typings';
import { allowMissing, force, json, variables } from '../flag-values.ts';
import { queryCommand, unionCommand } from './row-commands.ts';

const loadUnion = () => import('../commands/union.ts');
const loadRun = () => import('../commands/run.ts');

const at = () => new Option('--at <time>', "the time that the run is for, in the job's zone (default: now)");

export function fileCommands(program: Command): void {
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
