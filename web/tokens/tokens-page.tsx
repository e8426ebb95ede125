import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { type CreatedToken, ROLE_TO, SERVER_TOKEN_NAME, type TokenView } from '../../jobs/records/access.ts';
import { Copyable } from '../controls/copyable.tsx';
import { Page, Section } from '../controls/layout.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { timeInWords } from '../controls/wording.ts';
import { useCaller, useMay } from '../shell/role.tsx';
import { api } from '../shell/session.ts';
import { CreateDialog } from './create-dialog.tsx';
import { RevokeDialog } from './revoke-dialog.tsx';

/** It waits for the dialog, which gives the focus back to its opener as it closes. */
function focusCopy(element: HTMLElement | null): void {
  setTimeout(() => element?.querySelector<HTMLElement>('.copyable button')?.focus());
}

/** It is no dialog, so that no stray Escape loses the secret. */
function Secret({ created: { name, token }, onDone }: { created: CreatedToken; onDone(): void }) {
  const done = (
    <button type="button" className="small" onClick={onDone}>
      Hide
    </button>
  );
  return (
    <Section title="Your new token" aside={done}>
      <div ref={focusCopy} className="card-body stack">
        <p className="sentence">This is the token of {name}. Copy it now: it is never shown again.</p>
        <Copyable label="the new token" text={token} />
      </div>
    </Section>
  );
}

function TokenTable({ tokens, onRevoke }: { tokens: TokenView[]; onRevoke(name: string): void }) {
  if (tokens.length === 0) return <Empty title="No named tokens yet">Create one for each person and program.</Empty>;
  return (
    <Table
      rows={tokens}
      columns={{
        token: ({ name, role }) => (
          <span className="long-name">
            {name} <span className="muted">({role})</span>
          </span>
        ),
        action: ({ name }) => (
          <button type="button" className="small danger" aria-label={`Revoke ${name}`} onClick={() => onRevoke(name)}>
            Revoke
          </button>
        ),
        created: ({ createdAt }) => timeInWords(createdAt),
        by: ({ createdBy }) => <span className="long-name">{createdBy}</span>,
      }}
    />
  );
}

function Tokens() {
  const tokens = useQuery({ queryKey: ['tokens'], queryFn: () => api().tokens() });
  const [isCreating, setCreating] = useState(false);
  const [created, setCreated] = useState<CreatedToken>();
  const [revoking, setRevoking] = useState<string>();
  const taken = [SERVER_TOKEN_NAME, ...(tokens.data ?? []).map(({ name }) => name)];

  function onCreated(token: CreatedToken): void {
    setCreated(token);
    setCreating(false);
  }

  function onRevoked(): void {
    if (revoking === created?.name) setCreated(undefined);
    setRevoking(undefined);
  }

  const actions = (
    <button type="button" className="primary" onClick={() => setCreating(true)}>
      New token
    </button>
  );
  return (
    <Page title="Tokens" about="Each person and program signs in with a token, which has a role." actions={actions}>
      {created && <Secret key={created.name} created={created} onDone={() => setCreated(undefined)} />}
      <Loaded query={tokens}>
        {(all) => (
          <div className="card">
            <TokenTable tokens={all} onRevoke={setRevoking} />
          </div>
        )}
      </Loaded>
      {isCreating && <CreateDialog taken={taken} onCreated={onCreated} onClose={() => setCreating(false)} />}
      {revoking && <RevokeDialog name={revoking} onRevoked={onRevoked} onClose={() => setRevoking(undefined)} />}
    </Page>
  );
}

export function TokensPage() {
  const caller = useCaller();
  if (useMay('manageTokens')) return <Tokens />;
  return (
    caller && <Empty title={`Tokens need the role ${ROLE_TO.manageTokens}`}>You have the role {caller.role}.</Empty>
  );
}
