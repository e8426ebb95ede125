import { readSettings } from '../../infra/settings.ts';
import { signInLink } from '../../infra/token.ts';
import type { Role } from '../../jobs/records/access.ts';
import { type JsonFlag, present, print, tell } from '../terminal/output.ts';
import { table, timeInWords } from '../terminal/table.ts';
import { connect } from './remote.ts';

export async function create(name: string, flags: JsonFlag & { role: Role }): Promise<void> {
  const created = await (await connect()).createToken(name, flags.role);
  present(created, flags, ({ token }) => token);
  tell(`Created the ${flags.role} token ${name}. Keep it now: the server stores only its hash.`);
}

export async function list(flags: JsonFlag): Promise<void> {
  const tokens = await (await connect()).tokens();
  const rows = tokens.map(({ name, role, createdAt, createdBy }) => [name, role, timeInWords(createdAt), createdBy]);
  present(tokens, flags, () =>
    rows.length > 0
      ? table(['token', 'role', 'created', 'by'], rows)
      : 'No named tokens. "unionyard tokens create NAME --role viewer" makes one.',
  );
}

export async function revoke(name: string, flags: JsonFlag): Promise<void> {
  const revoked = await (await connect()).revokeToken(name);
  present(revoked, flags, () => `${name} is revoked, with its links and browser passes. The jobs that it saved go on.`);
}

export async function link(): Promise<void> {
  const { pass } = await (await connect()).link();
  print(signInLink(readSettings().url, pass));
}
