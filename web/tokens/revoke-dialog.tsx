import { useMutation } from '@tanstack/react-query';
import { Dialog } from '../controls/dialog.tsx';
import { Note } from '../controls/note.tsx';
import { useCaller } from '../shell/role.tsx';
import { api } from '../shell/session.ts';

export function RevokeDialog({ name, onRevoked, onClose }: { name: string; onRevoked(): void; onClose(): void }) {
  const isOwn = useCaller()?.name === name;
  const revocation = useMutation({ mutationFn: () => api().revokeToken(name), onSuccess: onRevoked });
  return (
    <Dialog
      title={`Revoke ${name}?`}
      action="Revoke"
      onSubmit={revocation.mutate}
      onClose={onClose}
      busy={revocation.isPending}
      error={revocation.error}
    >
      <p>
        It stops working at once, and so do its links and sessions. The jobs that it saved and the tokens that it
        created go on.
      </p>
      {isOwn && <Note tone="notice">You are signed in with this token, so you will be signed out.</Note>}
    </Dialog>
  );
}
