import { useState } from 'react';
import type { DatasetView } from '../../jobs/records/reports.ts';
import { Choice, Search } from '../controls/fields.tsx';
import { Section } from '../controls/layout.tsx';
import { InputFiles } from './input-files.tsx';
import { Partitions, Parts } from './stored-parts.tsx';

const LISTS = [
  ['inputs', 'Made from'],
  ['parts', 'Parts'],
  ['partitions', 'Partitions'],
] as const;
type List = (typeof LISTS)[number][0];

export function FilesSection({ view }: { view: DatasetView }) {
  const [list, setList] = useState<List>('inputs');
  const [search, setSearch] = useState('');
  const options = LISTS.filter(([each]) => each !== 'partitions' || view.partitionBy.length > 0 || each === list);
  return (
    <Section title="Files">
      <div className="dataset-tools">
        {view.kind === 'published' && <Choice<List> label="Show" value={list} onChange={setList} options={options} />}
        {list === 'inputs' && <Search label="Search files" value={search} onChange={setSearch} />}
      </div>
      {list === 'inputs' && <InputFiles view={view} search={search} />}
      {list === 'parts' && <Parts view={view} />}
      {list === 'partitions' && <Partitions view={view} />}
    </Section>
  );
}
