import { useMutation } from '@tanstack/react-query';
import type { JobView } from '../../jobs/records/job-record.ts';
import { Dialog } from '../controls/dialog.tsx';
import { go, href } from '../shell/route.ts';
import { api } from '../shell/session.ts';

export function DeleteJobDialog({ job: { name, dataset }, onClose }: { job: JobView; onClose(): void }) {
  const deletion = useMutation({ mutationFn: () => api().deleteJob(name), onSuccess: () => go(href(['jobs'])) });
  return (
    <Dialog
      title={`Delete the job ${name}?`}
      action="Delete the job"
      busy={deletion.isPending}
      error={deletion.error}
      onSubmit={deletion.mutate}
      onClose={onClose}
    >
      <p className="wrapped">It starts no more runs. Its earlier runs stay, and so does {dataset}.</p>
    </Dialog>
  );
}
