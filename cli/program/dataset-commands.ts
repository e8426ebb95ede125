import type { Command } from '@commander-js/extra-typings';
import { DDL_ENGINES } from '../../jobs/choices.ts';
import { choice, json, limit, positiveInteger } from '../flag-values.ts';
import { exportCommand } from './row-commands.ts';

const loadDatasets = () => import('../commands/datasets.ts');
const loadUnion = () => import('../commands/union.ts');
const loadDeletion = () => import('../commands/delete-dataset.ts');
const loadFiles = () => import('../commands/dataset-files.ts');

export function datasetCommands(program: Command): void {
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
