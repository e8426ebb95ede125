import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'unionyard-test-programs');

const PROGRAMS = {
  redis: {
    variable: 'REDIS_SERVER',
    names: ['redis-server', 'valkey-server'],
    conda: 'redis-server',
    apt: 'redis-server',
    brew: 'redis',
  },
  seaweed: { variable: 'WEED', names: ['weed'], conda: 'seaweedfs', brew: 'seaweedfs' },
  chromium: { variable: 'CHROMIUM', names: ['chromium', 'chromium-browser', 'google-chrome'], apt: 'chromium' },
  deltalake: { variable: 'PYTHON', names: ['python3', 'python'], conda: 'deltalake pyarrow', suits: hasDeltalake },
  compose: { variable: 'DOCKER_COMPOSE', names: ['docker-compose'], conda: 'docker-compose', brew: 'docker-compose' },
};

function hasDeltalake(python) {
  const look = 'import importlib.util as u, sys; sys.exit(not (u.find_spec("deltalake") and u.find_spec("pyarrow")))';
  return spawnSync(python, ['-c', look]).status === 0;
}

function onPath(names, more = [], suits = () => true) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...more];
  return folders
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((path) => existsSync(path) && suits(path));
}

/** The path of a program that the tests need: as named by its variable, as found on PATH, or as installed now. */
export function provide(key) {
  const { variable, names, conda, apt, brew, suits } = PROGRAMS[key];
  const wanted = suits ? `${names[0]} with ${key}` : names[0];
  const prefix = join(CACHE, key);
  const find = () => process.env[`UNIONYARD_TEST_${variable}`] || onPath(names, [join(prefix, 'bin')], suits);
  const ways = [
    conda &&
      onPath(['micromamba']) && [
        ['micromamba', 'create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', ...conda.split(' ')],
      ],
    apt &&
      onPath(['apt-get']) &&
      process.getuid?.() === 0 && [
        ['apt-get', 'update', '-qq'],
        ['apt-get', 'install', '-y', '-qq', apt],
      ],
    brew && onPath(['brew']) && [['brew', 'install', brew]],
  ];
  for (const steps of ways.filter(Boolean)) {
    if (find()) break;
    console.error(`Installing ${wanted}, using ${steps[0][0]}`);
    try {
      for (const [command, ...args] of steps)
        execFileSync(command, args, {
          stdio: ['ignore', 'ignore', 'inherit'],
          env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
        });
    } catch (error) {
      console.error(error.message);
    }
  }
  const command = conda ? `micromamba create -y -p ${prefix} -c conda-forge ${conda}` : `sudo apt-get install ${apt}`;
  if (!find())
    throw new Error(
      `The tests need ${wanted}, and could not install it. Run "${command}", or set UNIONYARD_TEST_${variable} to its path.`,
    );
  return find();
}
