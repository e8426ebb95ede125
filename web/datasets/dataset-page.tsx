import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { hasCode } from '../../jobs/errors.ts';
import type { DeletedDataset } from '../../jobs/records/reports.ts';
import { listed } from '../../jobs/wording.ts';
import { Page } from '../controls/layout.tsx';
import { Note } from '../controls/note.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { Allowed } from '../shell/role.tsx';
import { go, href } from '../shell/route.ts';
import { DatasetContents } from './dataset-contents.tsx';
import { datasetList, datasetView } from './dataset-queries.ts';
import { UserList, useUsers } from './dataset-users.tsx';
import { DeleteDialog } from './delete-dialog.tsx';
import { DownloadButton, DownloadProblem, useDownload } from './downloads.tsx';
import '../styles/datasets.css';

function Absent({ name }: { name: string }) {
  const users = useUsers(name);
  return (
    <div className="card">
      <Empty title="There is no such dataset">
        It has been deleted, or nothing has been put there yet. <a href={href(['datasets'])}>See all datasets</a>
      </Empty>
      {users.length > 0 && (
        <div className="card-body">
          <UserList users={users} />
        </div>
      )}
    </div>
  );
}

export function DatasetPage({ name }: { name: string }) {
  const query = useQuery(datasetView(name));
  const isAbsent = hasCode(query.error, 'not_found');
  const view = isAbsent ? undefined : query.data;
  // A folder without files is still listed, and a dataset whose deletion was cut short cannot be shown. Both can be deleted.
  const isListed = useQuery({ ...datasetList, enabled: isAbsent }).data?.some((each) => each.name === name);
  const download = useDownload(name);
  const [isDeleting, setDeleting] = useState(false);
  const [left, setLeft] = useState<string[]>([]);

  function onDeleted(deleted: DeletedDataset): void {
    setDeleting(false);
    setLeft(deleted.left);
    if (deleted.left.length === 0) go(href(['datasets']));
  }

  const actions = (
    <>
      {(!isAbsent || isListed) && (
        <Allowed to="deleteDatasets">
          <button type="button" className="quiet danger" onClick={() => setDeleting(true)}>
            Delete
          </button>
        </Allowed>
      )}
      {view && <DownloadButton download={download} format="xlsx" />}
      {view && <DownloadButton download={download} format="csv" />}
    </>
  );
  return (
    <Page title={name} about={view?.location} actions={actions}>
      <DownloadProblem download={download} />
      {left.length > 0 && (
        <Note tone="notice">It is deleted. What no job wrote stays here, as a plain dataset: {listed(left)}.</Note>
      )}
      {isAbsent ? <Absent name={name} /> : <Loaded query={query}>{(found) => <DatasetContents view={found} />}</Loaded>}
      {isDeleting && <DeleteDialog name={name} onDeleted={onDeleted} onClose={() => setDeleting(false)} />}
    </Page>
  );
}
