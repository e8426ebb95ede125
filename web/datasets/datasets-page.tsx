import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { matches, Search } from '../controls/fields.tsx';
import { Page } from '../controls/layout.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { Table } from '../controls/table.tsx';
import { datasetHref, href } from '../shell/route.ts';
import { datasetList } from './dataset-queries.ts';

export function DatasetsPage() {
  const [search, setSearch] = useState('');
  return (
    <Page
      title="Datasets"
      about="Plain datasets hold the files that you put there. Published ones are written by jobs."
      actions={<Search label="Search datasets" value={search} onChange={setSearch} />}
    >
      <Loaded query={useQuery(datasetList)}>
        {(all) => {
          const found = all.filter(({ name }) => matches(name, search));
          return (
            <div className="card">
              {found.length === 0 ? (
                <Empty title={search ? 'No dataset matches' : 'No datasets yet'}>
                  <a href={href(['union'])}>Upload files</a> to make one.
                </Empty>
              ) : (
                <Table
                  rows={found}
                  columns={{
                    dataset: ({ name }) => (
                      <a className="long-name" href={datasetHref(name)}>
                        {name.split('/')[2]}
                      </a>
                    ),
                    workspace: ({ name }) => <span className="long-name">{name.split('/')[0]}</span>,
                    collection: ({ name }) => <span className="long-name">{name.split('/')[1]}</span>,
                    kind: ({ kind }) => kind,
                  }}
                />
              )}
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
