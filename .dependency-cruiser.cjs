const only = (from, allowed) => ({
  name: `${from}-imports-downwards`,
  severity: 'error',
  from: { path: `^${from}/` },
  to: { path: '^(cli|web|scheduler|worker|infra|jobs)/', pathNot: `^(${[from, ...allowed].join('|')})/` },
});

/** A room of `worker/` may import these others, or single files of them. */
const room = (name, allowed) => ({
  name: `worker-${name}-imports-downwards`,
  severity: 'error',
  from: { path: `^worker/${name}/` },
  to: { path: '^worker/', pathNot: `^worker/(${[name, ...allowed].join('|')})[/.]` },
});

module.exports = {
  forbidden: [
    only('cli', ['scheduler', 'worker', 'infra', 'jobs']),
    only('scheduler', ['infra', 'jobs']),
    only('worker', ['infra', 'jobs']),
    only('infra', ['jobs']),
    only('web', ['jobs']),
    only('jobs', []),
    room('sources', []),
    room('engine', []),
    room('ddl', ['engine/sql']),
    room('formats', ['sources', 'engine', 'tasks/(task|streams|results|workbench|tallies|bad-rows)']),
    room('tasks', [
      'sources',
      'engine',
      'formats/(format|fragments|inspect-file|inspection|own-rows|piece-statistics|registry)',
      'formats/parquet/(byte-ranges|local-files)',
    ]),
    room('planning', ['sources', 'formats', 'tasks/(task|streams|results)', 'stages/(units|run-stage)']),
    room('stages', [
      'sources/archives/member',
      'formats/(inspection|registry)',
      'tasks/(task|streams|results|perform|task-services)',
      'planning',
    ]),
    room('targets', [
      'sources',
      'formats/(inspection|inspect-file)',
      'tasks/(task|streams|results)',
      'planning',
      'stages',
      'attempts',
    ]),
    room('checks', ['formats/(own-rows|registry)', 'tasks/(task|streams|results)', 'planning', 'stages', 'attempts']),
    room('destinations', [
      'checks',
      'sources',
      'formats/(format|inspection|registry|join)',
      'tasks/(task|streams|results)',
      'planning',
      'stages',
      'targets',
      'attempts',
      'run',
      'services',
    ]),
    room('service', ['tasks/(task|streams|results)', 'stages', 'destinations', 'services']),
    { name: 'jobs-runs-in-a-browser', severity: 'error', from: { path: '^jobs/' }, to: { dependencyTypes: ['core'] } },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
