import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { DatasetView, VersionView } from '../../jobs/records/reports.ts';
import { Badge } from '../controls/layout.tsx';
import { Loaded } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { amountInWords, timeInWords } from '../controls/wording.ts';
import { Allowed } from '../shell/role.tsx';
import { href } from '../shell/route.ts';
import { api } from '../shell/session.ts';
import { contentKeyOf } from './dataset-queries.ts';
import { RestoreDialog } from './restore-dialog.tsx';

export function Versions({ view }: { view: DatasetView }) {
  const { name, format } = view;
  const versions = useQuery({
    queryKey: ['versions', ...contentKeyOf(view)],
    queryFn: () => api().versions(name),
    placeholderData: keepPreviousData,
  });
  const [wanted, setWanted] = useState<VersionView>();
  const current = versions.data?.[0];

  function stateOf(version: VersionView) {
    if (!version.kept) return <span className="muted">No longer kept</span>;
    if (version !== current) return restoreButton(version);
    // Other programs can write to a Delta table, and restoring its current version undoes that.
    return (
      <>
        <Badge status="current" /> {format === 'delta' && restoreButton(version)}
      </>
    );
  }

  function restoreButton(version: VersionView) {
    return (
      <Allowed to="restore">
        <button
          type="button"
          className="small"
          aria-label={`Restore version ${version.number}`}
          onClick={() => setWanted(version)}
        >
          Restore
        </button>
      </Allowed>
    );
  }

  function makerOf({ restoredFrom, job }: VersionView) {
    if (restoredFrom) return `A restore of ${restoredFrom}`;
    return (
      <a className="clipped" title={job} href={href(['runs'], { job, dataset: name })}>
        {job}
      </a>
    );
  }

  return (
    <>
      <Loaded query={versions}>
        {(all) => (
          <Table
            rows={all}
            numbers={['rows']}
            columns={{
              version: (version) => version.number,
              state: stateOf,
              rows: (version) => amountInWords(version.rows),
              published: (version) => timeInWords(version.createdAt),
              by: makerOf,
            }}
          />
        )}
      </Loaded>
      {wanted && current && (
        <RestoreDialog name={name} wanted={wanted} current={current} onClose={() => setWanted(undefined)} />
      )}
    </>
  );
}
