import { createHash, randomBytes } from 'node:crypto';
import type { Coordination } from '../../infra/ledger/turns.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { type CreatedToken, SERVER_TOKEN_NAME, type TokenRecord, type TokenView } from '../../jobs/records/access.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { quoted, suggestion } from '../../jobs/wording.ts';

const SECRET_BYTES = 32;
/** A token holds its name, so that its record is found without a search. */
const NAMED_TOKEN = /^uy_(.+)_[0-9a-f]{64}$/;

export const nameInToken = (token: string): string | undefined => NAMED_TOKEN.exec(token)?.[1];

/** A token is random and too long to guess, so it needs no salt and no slow hash. */
export const hashOf = (token: string): string => createHash('sha256').update(token).digest('hex');

const viewOf = ({ hash, ...view }: TokenRecord): TokenView => view;

export async function createToken(
  { ledger, now }: Coordination,
  { name, role, createdBy }: Omit<TokenView, 'createdAt'>,
): Promise<CreatedToken> {
  const taken = (advice: string) =>
    new UnionyardError('refused', diagnostic('token_exists', `There is already a token ${quoted(name)}. ${advice}`));
  if (name === SERVER_TOKEN_NAME) throw taken("It is the server's own, so choose another name.");
  const token = `uy_${name}_${randomBytes(SECRET_BYTES).toString('hex')}`;
  const record = { name, role, createdAt: iso(now()), createdBy, hash: hashOf(token) };
  const stored = await ledger.update('token', name, (current) => (current ? undefined : record));
  if (stored?.hash !== record.hash) throw taken('Revoke it first, or choose another name.');
  return { ...viewOf(record), token };
}

export async function listTokens({ ledger }: Coordination): Promise<TokenView[]> {
  return (await ledger.list('token')).map(viewOf);
}

export async function revokeToken({ ledger }: Coordination, name: string): Promise<TokenView> {
  if (name === SERVER_TOKEN_NAME)
    throw new UnionyardError(
      'refused',
      `${name} is a setting of the server. To end it, start every scheduler with another value.`,
    );
  const record = await ledger.get('token', name);
  if (!record) {
    const names = (await ledger.list('token')).map((token) => token.name);
    throw new UnionyardError('not_found', `There is no token ${quoted(name)}.${suggestion(name, names)}`);
  }
  await ledger.update('token', name, () => null);
  return viewOf(record);
}
