import { expect, test } from 'vitest';
import { componentsOf, graphOf, traced } from '../../web/lineage/graph.ts';
import { healthOf, urgencyOf } from '../../web/lineage/health.ts';
import { pictureOf } from '../../web/lineage/layout.ts';

const links = (job, reads, more = {}) => ({
  job,
  reads,
  paths: [],
  writes: `${job}-out`,
  errorsInto: null,
  after: [],
  ...more,
});
const namesOf = ({ nodes }) => nodes.map(({ name }) => name).sort();
const SMALL = [
  links('a', ['raw'], { errorsInto: 'bad' }),
  links('b', ['a-out'], { after: ['a', 'gone'] }),
  links('c', ['raw']),
  links('alone', [], { paths: ['/in'] }),
];

test('a trace has what feeds a node and what it feeds, and an order is drawn only where no rows show it', () => {
  const graph = graphOf(SMALL);
  expect(namesOf(traced(graph, ['dataset:a-out']))).toEqual(['a', 'a-out', 'b', 'b-out', 'raw']);
  expect(graph.edges.filter(({ kind }) => kind === 'after')).toEqual([
    { from: 'job:gone', to: 'job:b', kind: 'after' },
  ]);
  expect(componentsOf(graph).map(({ nodes }) => nodes.length)).toEqual([9, 3]);
});

test("a job's trouble shows on its target, and puts its graph first", () => {
  const graph = graphOf(SMALL);
  const job = (name, more = {}) => ({
    name,
    dataset: `${name}-out`,
    problems: [],
    paused: false,
    lastRun: {},
    ...more,
  });
  const jobs = [
    job('a'),
    job('b', { lastRun: null }),
    job('c', { paused: true }),
    job('alone', { problems: ['failed'] }),
  ];
  const health = healthOf(
    graph,
    jobs,
    ['raw', 'a-out', 'c-out', 'alone-out', 'bad'].map((name) => ({ name, kind: 'plain' })),
  );
  expect(Object.fromEntries([...health].map(([id, { words }]) => [id, words]))).toEqual({
    'job:a': 'healthy',
    'job:b': 'has not run',
    'job:c': 'paused',
    'job:gone': 'not saved',
    'job:alone': 'failed',
    'dataset:alone-out': 'not up to date',
    'dataset:b-out': 'no data',
  });
  const [calm, failing] = componentsOf(graph).map((each) => urgencyOf(each.nodes, health));
  expect(failing).toBeLessThan(calm);
});

test('no node covers another among 200 jobs, with long names and a job that reads its own target', () => {
  const jobs = Array.from({ length: 200 }, (_, at) =>
    links(`${'x'.repeat(at % 90)}${at}`, [at < 20 ? 'hub' : `${'x'.repeat((at % 20) % 90)}${at % 20}-out`]),
  );
  const { nodes, edges, width, height } = pictureOf(graphOf([...jobs, links('loop', ['hub', 'loop-out'])]));
  const boxes = nodes.map(({ box }) => ({ ...box, right: box.left + box.width, bottom: box.top + box.height }));
  const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  expect(boxes.filter((a) => boxes.some((b) => overlap(a, b)))).toEqual([]);
  expect(boxes.filter((box) => box.left < 0 || box.top < 0 || box.right > width || box.bottom > height)).toEqual([]);
  expect(new Set(nodes.map(({ label }) => label)).size).toBe(403);
  expect(edges.filter(({ path }) => path.includes('NaN'))).toEqual([]);
});
