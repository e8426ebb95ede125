const only = (from, allowed) => ({
  name: `${from}-imports-downwards`,
  severity: 'error',
  from: { path: `^${from}/` },
  to: { path: '^(cli|web|scheduler|worker|infra|jobs)/', pathNot: `^(${[from, ...allowed].join('|')})/` },
});

module.exports = {
  forbidden: [
    only('cli', ['scheduler', 'worker', 'infra', 'jobs']),
    only('scheduler', ['infra', 'jobs']),
    only('worker', ['infra', 'jobs']),
    only('infra', ['jobs']),
    only('web', ['jobs']),
    only('jobs', []),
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
