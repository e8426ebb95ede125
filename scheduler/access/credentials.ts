import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Coordination } from '../../infra/ledger/turns.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { type Caller, SERVER_TOKEN_NAME, type TokenRecord } from '../../jobs/records/access.ts';
import { iso } from '../../jobs/time/time-range.ts';
import { hashOf, nameInToken } from './tokens.ts';

/** A pass stands in for a token until it expires, so that a link or a browser never holds the token itself. */
type PassKind = 'link' | 'session';
type Holder = Pick<TokenRecord, 'name' | 'role' | 'hash'>;

const PASS_MILLIS = { link: 3_600_000, session: 30 * 86_400_000 };
const PASS = /^(\d{1,15})\.(link|session)\.([\w-]+)\.[\w-]+$/;

/** A pass leads only to a session, and only from a link, so that none can be kept alive. */
const MAY_ISSUE: Record<Caller['credential'], (PassKind | 'token')[]> = {
  token: ['token', 'link', 'session'],
  link: ['session'],
  session: [],
};

export function checkMayIssue({ credential }: Caller, wanted: PassKind | 'token'): void {
  if (MAY_ISSUE[credential].includes(wanted)) return;
  const message = `A pass cannot make a ${wanted}, which could outlast it. Use the token itself.`;
  throw new UnionyardError('forbidden', diagnostic('token_needed', message));
}

export const unauthorized = (): UnionyardError =>
  new UnionyardError(
    'unauthorized',
    'The token is missing, wrong or revoked. Set UNIONYARD_TOKEN to one from "unionyard tokens create", or to that of the server, which keeps a generated one in its home folder.',
  );

const isSame = (a: string, b: string) => timingSafeEqual(Buffer.from(hashOf(a)), Buffer.from(hashOf(b)));

/** Says whose a token or a pass is. Nothing is cached, so a revocation holds on every scheduler at once. */
export class Credentials {
  readonly #services: Coordination;
  readonly #serverToken: string;

  constructor(services: Coordination, serverToken: string) {
    this.#services = services;
    this.#serverToken = serverToken;
  }

  async identify(offered: string): Promise<Caller | undefined> {
    const name = isSame(offered, this.#serverToken) ? SERVER_TOKEN_NAME : nameInToken(offered);
    if (name === undefined) return this.#identifyPass(offered);
    const holder = await this.#holder(name);
    if (!holder || !isSame(hashOf(offered), holder.hash)) return undefined;
    return { name, role: holder.role, credential: 'token', expiresAt: null };
  }

  async issuePass(name: string, kind: PassKind): Promise<string> {
    const holder = await this.#holder(name);
    if (!holder) throw unauthorized();
    return this.#pass(holder, kind, this.#services.now() + PASS_MILLIS[kind]);
  }

  async #identifyPass(offered: string): Promise<Caller | undefined> {
    const [, time, word, encodedName] = PASS.exec(offered) ?? [];
    const until = Number(time);
    if (!encodedName || until <= this.#services.now()) return undefined;
    const kind = word as PassKind;
    const holder = await this.#holder(Buffer.from(encodedName, 'base64url').toString());
    if (!holder || !isSame(offered, this.#pass(holder, kind, until))) return undefined;
    return { name: holder.name, role: holder.role, credential: kind, expiresAt: iso(until) };
  }

  async #holder(name: string): Promise<Holder | undefined> {
    if (name === SERVER_TOKEN_NAME) return { name, role: 'admin', hash: hashOf(this.#serverToken) };
    return this.#services.ledger.get('token', name);
  }

  /**
   * The key is the server's token, so a copy of the ledger is not enough to make a pass. The holder's hash is signed
   * too, so a new token under the name of a revoked one does not bring its passes back.
   */
  #pass({ name, hash }: Holder, kind: PassKind, until: number): string {
    const claim = `${until}.${kind}.${Buffer.from(name).toString('base64url')}`;
    return `${claim}.${createHmac('sha256', this.#serverToken).update(`${claim} ${hash}`).digest('base64url')}`;
  }
}
