import { type Command, Option } from '@commander-js/extra-typings';
import { integerFrom, positiveInteger } from '../flag-values.ts';

const loadServe = () => import('../commands/serve.ts');

const port = () =>
  new Option('--port <number>', 'the port; 0 takes any free one').argParser(integerFrom(0, 65_535)).default(7420);
const host = () => new Option('--host <address>', 'the address to listen on').default('127.0.0.1');
const cores = () =>
  new Option('--cores <count>', "the most engine threads (default: the machine's cores)").argParser(positiveInteger);

export function serverCommands(program: Command): void {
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
