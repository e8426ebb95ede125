import { useQuery } from '@tanstack/react-query';
import { useDeferredValue, useMemo, useState } from 'react';
import type { JobView } from '../../jobs/records/job-record.ts';
import type { JobLinks } from '../../jobs/records/lineage.ts';
import type { ListedDataset } from '../../jobs/records/reports.ts';
import { Check, matches, Search } from '../controls/fields.tsx';
import { Page } from '../controls/layout.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { datasetList } from '../datasets/dataset-queries.ts';
import { jobList } from '../jobs/job-queries.ts';
import { href } from '../shell/route.ts';
import { Diagram } from './diagram.tsx';
import { componentsOf, graphOf, traced } from './graph.ts';
import { healthOf, needsAttention, urgencyOf } from './health.ts';
import { Legend } from './legend.tsx';
import { useLineage } from './lineage-query.ts';
import '../styles/lineage.css';

interface LineageProps {
  links: JobLinks[];
  jobs: JobView[];
  datasets: ListedDataset[];
  firstSearch: string;
}

function Lineage({ links, jobs, datasets, firstSearch }: LineageProps) {
  const [search, setSearch] = useState(firstSearch);
  const [onlyTrouble, setOnlyTrouble] = useState(false);
  const wanted = useDeferredValue(search);
  const graph = useMemo(() => graphOf(links), [links]);
  const health = healthOf(graph, jobs, datasets);
  const named = graph.nodes.filter(({ name }) => name === wanted);
  const found = named.length > 0 ? named : graph.nodes.filter(({ name }) => matches(name, wanted));
  const chosen = found.map(({ id }) => id).filter((id) => !onlyTrouble || needsAttention(health.get(id)));
  // As text, the choice stays the same from one run's event to the next, and so the layout is not made again.
  const choice = JSON.stringify(chosen);
  const components = useMemo(() => componentsOf(traced(graph, JSON.parse(choice))), [graph, choice]);
  const worstFirst = components.toSorted((a, b) => urgencyOf(a.nodes, health) - urgencyOf(b.nodes, health));
  return (
    <>
      <div className="lineage-tools">
        <Search label="Find a job or dataset" value={search} onChange={setSearch} />
        <Check label="Only what needs attention" value={onlyTrouble} onChange={setOnlyTrouble} />
      </div>
      <Legend graph={graph} health={health} />
      <div className="card">
        {components.length === 0 && <Empty title={wanted ? 'Nothing matches' : 'Nothing needs attention'} />}
        <ul aria-label="Jobs and datasets">
          {worstFirst.map((each) => (
            <Diagram key={each.nodes[0]?.id} graph={each} health={health} />
          ))}
        </ul>
      </div>
    </>
  );
}

export function LineagePage({ of = '' }: { of: string | undefined }) {
  const lineage = useLineage();
  const jobs = useQuery(jobList);
  const datasets = useQuery(datasetList);

  function pictureOf(links: JobLinks[]) {
    if (links.length === 0)
      return (
        <div className="card">
          <Empty title="No recurring jobs yet">
            <a href={href(['union'])}>Configure a union</a> and save it as recurring.
          </Empty>
        </div>
      );
    return (
      <Loaded query={jobs}>
        {(saved) => (
          <Loaded query={datasets}>
            {(listed) => <Lineage key={of} links={links} jobs={saved} datasets={listed} firstSearch={of} />}
          </Loaded>
        )}
      </Loaded>
    );
  }

  return (
    <Page title="Lineage" about="How recurring jobs and datasets feed each other, with what is in trouble first.">
      <Loaded query={lineage}>{pictureOf}</Loaded>
    </Page>
  );
}
