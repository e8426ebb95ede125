import { useEffect } from 'react';
import { Icon } from '../controls/icon.tsx';
import { Empty } from '../controls/states.tsx';
import { DatasetPage } from '../datasets/dataset-page.tsx';
import { DatasetsPage } from '../datasets/datasets-page.tsx';
import { JobPage } from '../jobs/job-page.tsx';
import { JobsPage } from '../jobs/jobs-page.tsx';
import { LineagePage } from '../lineage/lineage-page.tsx';
import { RunPage } from '../runs/run-page.tsx';
import { RunsPage } from '../runs/runs-page.tsx';
import { WorkersPage } from '../runs/workers-page.tsx';
import { TokensPage } from '../tokens/tokens-page.tsx';
import { UnionPage } from '../union/union-page.tsx';
import { Connection } from './connection.tsx';
import { SignedIn, useMay } from './role.tsx';
import { href, type Route, useRoute } from './route.ts';
import { session, signOut } from './session.ts';
import { SignIn } from './sign-in.tsx';
import { Stored, useStored } from './stored.ts';

const SECTIONS = {
  union: 'Union',
  runs: 'Runs',
  jobs: 'Jobs',
  datasets: 'Datasets',
  lineage: 'Lineage',
  workers: 'Workers',
};
const theme = new Stored<'' | 'light' | 'dark'>('theme', '');

function Screen({ path: [section = 'union', ...rest], query }: Route) {
  const name = rest.join('/');
  switch (section) {
    case 'union':
      return <UnionPage />;
    case 'runs':
      return name ? <RunPage key={name} id={name} /> : <RunsPage filter={query} />;
    case 'jobs':
      return name ? <JobPage key={name} name={name} /> : <JobsPage />;
    case 'datasets':
      return name ? <DatasetPage key={name} name={name} /> : <DatasetsPage />;
    case 'lineage':
      return <LineagePage of={query.of} />;
    case 'tokens':
      return <TokensPage />;
    case 'workers':
      return <WorkersPage />;
    default:
      return <Empty title="There is no such page">Choose one from the bar above.</Empty>;
  }
}

function Shell() {
  const route = useRoute();
  const sections = useMay('manageTokens') ? { ...SECTIONS, tokens: 'Tokens' } : SECTIONS;
  const [section = 'union'] = route.path;
  useEffect(() => {
    document.title = `${route.path.at(-1) ?? 'union'} · Unionyard`;
  });
  const isDark = () => (theme.get() ? theme.get() === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches);
  return (
    <>
      <header className="top-bar">
        <a className="brand" href={href([])}>
          <img src="./icon.svg" alt="" width="22" height="22" /> Unionyard
        </a>
        <nav aria-label="Sections">
          {Object.entries(sections).map(([key, label]) => (
            <a key={key} href={href([key])} aria-current={key === section ? 'page' : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <span className="grow" />
        <button
          type="button"
          className="quiet"
          aria-label="Switch between light and dark"
          onClick={() => theme.set(isDark() ? 'light' : 'dark')}
        >
          <Icon name="theme" />
        </button>
        <SignedIn />
        <button type="button" className="quiet" onClick={() => signOut()}>
          Sign out
        </button>
      </header>
      <Connection />
      <main>
        <Screen {...route} />
      </main>
    </>
  );
}

export function App() {
  const { pass, problem } = useStored(session);
  const chosen = useStored(theme);
  useEffect(() => {
    document.documentElement.dataset.theme = chosen;
  }, [chosen]);
  return pass ? <Shell /> : <SignIn problem={problem} />;
}
