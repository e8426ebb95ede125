import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { type Action, type Caller, includesRole, ROLE_TO } from '../../jobs/records/access.ts';
import { api, session } from './session.ts';
import { useStored } from './stored.ts';

/** Who is signed in, once the server has said so. */
export function useCaller(): Caller | undefined {
  const { pass } = useStored(session);
  return useQuery({ queryKey: ['me', pass], queryFn: () => api().me(), staleTime: Number.POSITIVE_INFINITY }).data;
}

/** Whether the role of whoever is signed in allows an action. It is false until the role is known. */
export function useMay(action: Action): boolean {
  const caller = useCaller();
  return caller !== undefined && includesRole(caller.role, ROLE_TO[action]);
}

interface AllowedProps {
  to: Action;
  children: ReactNode;
}

/** Disables the buttons and fields inside it for a role that may not use them, and says why in their tooltip. */
export function Allowed({ to, children }: AllowedProps) {
  const caller = useCaller();
  const may = useMay(to);
  const reason = caller && `This needs the role ${ROLE_TO[to]}, and you have the role ${caller.role}.`;
  return (
    <fieldset role="none" className="allowed" disabled={!may} title={may ? undefined : reason}>
      {children}
    </fieldset>
  );
}

export function SignedIn() {
  const caller = useCaller();
  if (!caller) return null;
  return (
    <span className="signed-in" title={`Signed in as ${caller.name}, with the role ${caller.role}`}>
      <span className="clipped">{caller.name}</span>
      <small className="muted">{caller.role}</small>
    </span>
  );
}
