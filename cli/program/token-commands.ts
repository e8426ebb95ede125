import type { Command } from '@commander-js/extra-typings';
import { ROLES } from '../../jobs/choices.ts';
import { choice, json } from '../flag-values.ts';

const load = () => import('../commands/tokens.ts');

export function tokenCommands(program: Command): void {
  const tokens = program.command('tokens').description('say who may do what');
  tokens
    .command('list', { isDefault: true })
    .description('list the named tokens')
    .addOption(json())
    .action(async (flags) => (await load()).list(flags));
  tokens
    .command('create')
    .description('print a new token, once')
    .argument('<name>')
    .addOption(choice('--role <role>', 'what it may do', ROLES).makeOptionMandatory())
    .addOption(json())
    .action(async (name, flags) => (await load()).create(name, flags));
  tokens
    .command('revoke')
    .description('end a token, with its links and browser passes')
    .argument('<name>')
    .addOption(json())
    .action(async (name, flags) => (await load()).revoke(name, flags));
  program
    .command('link')
    .description('print a link that signs a browser in, with the role of your token')
    .action(async () => (await load()).link());
}
