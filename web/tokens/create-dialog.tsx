import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { ROLES } from '../../jobs/choices.ts';
import { hasCode, UnionyardError } from '../../jobs/errors.ts';
import { type CreatedToken, type Role, tokenNameSchema } from '../../jobs/records/access.ts';
import { Dialog } from '../controls/dialog.tsx';
import { plainOptions, SelectField, TextField } from '../controls/fields.tsx';
import { clientWith } from '../shell/session.ts';

const ABOUT: Record<Role, string> = {
  viewer: 'Reads runs, jobs and every dataset.',
  editor: 'Also saves and runs jobs, uploads and restores.',
  admin: 'Also deletes datasets, and creates and revokes tokens.',
};

/** The browser's pass may not make a token, which could outlast it. So the admin's own is asked for, and used once. */
async function create(name: string, role: Role, ownToken: string): Promise<CreatedToken> {
  try {
    return await clientWith(encodeURI(ownToken.trim())).createToken(name, role);
  } catch (error) {
    // As it is, this error would end the browser's session, which is not at fault.
    if (hasCode(error, 'unauthorized')) throw new UnionyardError('forbidden', 'Your own token is wrong or revoked.');
    throw error;
  }
}

function problemOf(name: string, taken: string[]): string | undefined {
  if (taken.includes(name)) return 'There is already a token of this name.';
  const [issue] = tokenNameSchema.safeParse(name).error?.issues ?? [];
  return name && issue ? `It ${issue.message}` : undefined;
}

interface CreateProps {
  taken: string[];
  onCreated(created: CreatedToken): void;
  onClose(): void;
}

export function CreateDialog({ taken, onCreated, onClose }: CreateProps) {
  const [name, setName] = useState('');
  const [role, setRole] = useState<Role>('viewer');
  const [ownToken, setOwnToken] = useState('');
  // Neither secret is to stay in the cache once the dialog has closed.
  const creation = useMutation({ mutationFn: () => create(name, role, ownToken), onSuccess: onCreated, gcTime: 0 });
  return (
    <Dialog
      title="New token"
      action="Create"
      onSubmit={creation.mutate}
      onClose={onClose}
      busy={creation.isPending}
      error={creation.error}
    >
      <TextField
        label="Name"
        hint="The person or program that will hold it."
        value={name}
        onChange={setName}
        problem={problemOf(name, taken)}
        required
      />
      <SelectField<Role>
        label="Role"
        hint={ABOUT[role]}
        value={role}
        onChange={setRole}
        options={plainOptions(ROLES)}
      />
      <TextField
        label="Your own token"
        type="password"
        hint="A browser's session cannot create a token. Give an admin's token, or the server's, which is UNIONYARD_TOKEN or the file token in its home folder. It is not kept."
        value={ownToken}
        onChange={setOwnToken}
        required
      />
    </Dialog>
  );
}
