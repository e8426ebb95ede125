import { useQuery } from '@tanstack/react-query';
import { memo, useDeferredValue, useRef, useState } from 'react';
import { groupBy } from '../../jobs/collections.ts';
import type { ListedDataset } from '../../jobs/records/reports.ts';
import { matches, Search } from '../controls/fields.tsx';
import { Icon } from '../controls/icon.tsx';
import { useFirst } from '../controls/show-more.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { datasetList } from '../datasets/dataset-queries.ts';
import { Allowed } from '../shell/role.tsx';
import { DRAGGED_DATASET } from './canvas.tsx';
import { withDataset } from './draft.ts';
import { edit } from './editor.ts';

/** Up to this many datasets are shown with their folders open. */
const FEW = 60;

function Entry({ name, kind }: ListedDataset) {
  return (
    <button
      type="button"
      className="entry"
      title={`${name} (${kind})`}
      aria-label={`Add ${name}`}
      draggable
      onDragStart={(event) => event.dataTransfer.setData(DRAGGED_DATASET, name)}
      onClick={() => edit((draft) => withDataset(draft, name))}
    >
      <Icon name={kind === 'plain' ? 'table' : 'published'} />
      <span>{name.split('/')[2]}</span>
      <Icon name="plus" />
    </button>
  );
}

interface LevelProps {
  datasets: ListedDataset[];
  depth: number;
  unfolded: boolean;
}

function Folder({ label, ...level }: LevelProps & { label: string }) {
  const [toggled, setToggled] = useState<boolean>();
  const open = toggled ?? level.unfolded;
  return (
    <>
      <button type="button" className="entry folder" aria-expanded={open} onClick={() => setToggled(!open)}>
        <Icon name="chevron" />
        <span>{label}</span>
        <small className="muted">{level.datasets.length}</small>
      </button>
      {open && <Level {...level} />}
    </>
  );
}

/** The workspaces, the collections of one, or the datasets of one of those. */
function Level({ datasets, depth, unfolded }: LevelProps) {
  const [groups, more] = useFirst([...groupBy(datasets, ({ name }) => name.split('/')[depth] ?? '')]);
  return (
    <ul>
      {groups.map(([label, within]) => (
        <li key={label}>
          {depth === 2 ? (
            <Entry {...within[0]} />
          ) : (
            <Folder label={label} datasets={within} depth={depth + 1} unfolded={unfolded} />
          )}
        </li>
      ))}
      {more && <li>{more}</li>}
    </ul>
  );
}

export const Explorer = memo(({ onFiles }: { onFiles(files: File[]): void }) => {
  const datasets = useQuery(datasetList);
  const [typed, setTyped] = useState('');
  const search = useDeferredValue(typed);
  const picker = useRef<HTMLInputElement>(null);
  return (
    <aside className="explorer" aria-label="Dataset Explorer">
      <h2>Dataset Explorer</h2>
      <Search label="Search datasets" value={typed} onChange={setTyped} />
      <div className="tree">
        <Loaded query={datasets}>
          {(all) => {
            const found = all.filter(({ name }) => matches(name, search));
            if (all.length === 0)
              return <Empty title="No datasets yet">Upload CSV, Parquet, JSON, Excel or zip files to begin.</Empty>;
            if (found.length === 0) return <Empty title="No dataset matches" />;
            return <Level key={search} datasets={found} depth={0} unfolded={found.length <= FEW} />;
          }}
        </Loaded>
      </div>
      <Allowed to="upload">
        <button type="button" className="drop-zone" onClick={() => picker.current?.click()}>
          <Icon name="upload" /> Drop files here, or browse
        </button>
      </Allowed>
      <input
        ref={picker}
        type="file"
        aria-label="Files to upload"
        multiple
        hidden
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          target.value = '';
        }}
      />
    </aside>
  );
});
