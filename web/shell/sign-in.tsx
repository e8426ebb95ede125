import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { hasCode } from '../../jobs/errors.ts';
import { TextField } from '../controls/fields.tsx';
import { Form } from '../controls/form.tsx';
import { Note } from '../controls/note.tsx';
import { signIn } from './session.ts';

export function SignIn({ problem }: { problem: string | undefined }) {
  const [secret, setSecret] = useState('');
  const { mutate, error, isPending } = useMutation({ mutationFn: signIn });
  const message = hasCode(error, 'unauthorized')
    ? 'This server knows no such token, or the link has expired.'
    : (error?.message ?? problem);
  return (
    <main className="sign-in">
      <Form className="card stack" onSubmit={() => mutate(secret)}>
        <img src="./icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Unionyard</h1>
        <p className="muted">
          Open the link that the server printed when it started. <code>unionyard link</code> prints a new one.
        </p>
        {message && <Note tone="error">{message}</Note>}
        <TextField label="Token or link" type="password" value={secret} onChange={setSecret} required />
        <button type="submit" className="primary" disabled={isPending}>
          Sign in
        </button>
      </Form>
    </main>
  );
}
