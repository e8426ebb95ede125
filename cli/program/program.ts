import { Command } from '@commander-js/extra-typings';
import { VERSION } from '../../infra/release.ts';
import { datasetCommands } from './dataset-commands.ts';
import { fileCommands } from './file-commands.ts';
import { jobCommands } from './job-commands.ts';
import { runCommands } from './run-commands.ts';
import { serverCommands } from './server-commands.ts';
import { tokenCommands } from './token-commands.ts';

/** Each command's action is loaded only when it is called, so that none pays for the others' packages. */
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
