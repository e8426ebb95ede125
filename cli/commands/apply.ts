import { validJob } from '../../jobs/definition/job-rules.ts';
import { checkEach, UnionyardError } from '../../jobs/errors.ts';
import type { Applied, AppliedJob } from '../../jobs/records/deployment.ts';
import { listed, withCommas } from '../../jobs/wording.ts';
import { findJobFiles } from '../apply/job-files.ts';
import type { VarFlag } from '../flag-values.ts';
import { loadJobFile } from '../job-path.ts';
import { type JsonFlag, present, tell } from '../terminal/output.ts';
import { connect } from './remote.ts';

interface ApplyFlags extends JsonFlag, VarFlag {
  prune?: boolean;
  dryRun?: boolean;
  set?: string;
}

const ACTIONS: Record<AppliedJob['action'], { sign: string; word: string }> = {
  create: { sign: '+', word: 'created' },
  update: { sign: '~', word: 'updated' },
  delete: { sign: '-', word: 'deleted' },
  unchanged: { sign: '=', word: 'unchanged' },
};

export async function apply(paths: string[], flags: ApplyFlags): Promise<void> {
  const { var: variables = {}, dryRun } = flags;
  const found = await checkEach(paths, (path) => findJobFiles(path, flags.set));
  const named = found.flatMap(({ scope, files }) => files.map((file) => ({ ...file, set: scope.set })));
  // The paths may overlap.
  const files = [...new Map(named.map((file) => [`${file.set}\n${file.inSet}`, file])).values()];
  if (files.length === 0 && !flags.prune)
    throw new UnionyardError('not_found', `There is no .yaml, .yml or .json file in ${listed(paths)}.`);

  const jobs = await checkEach(files, async ({ local, inSet, set }) => {
    const { definition, inName } = await loadJobFile(local, variables, validJob);
    return { text: JSON.stringify(definition), origin: { set, file: inSet, variables: inName } };
  });
  const prune = flags.prune ? { scopes: found.map(({ scope }) => scope), variables } : undefined;
  const applied = await (await connect()).apply({ jobs, prune, dryRun });
  for (const { name, notices } of applied.jobs) {
    for (const notice of notices) tell(`${name}: ${notice}`, 'notice');
  }
  present(applied, flags, differenceInWords);
}

function differenceInWords({ dryRun, jobs }: Applied): string {
  const lines = jobs
    .filter(({ action }) => action !== 'unchanged')
    .map(({ name, action, changes }) => [`${ACTIONS[action].sign} ${name}`, ...changes].join('\n    '));
  const totals = Object.entries(ACTIONS)
    .map(([action, { word }]) => `${withCommas(jobs.filter((job) => job.action === action).length)} ${word}`)
    .join(', ');
  return [...lines, dryRun ? `Nothing is changed in a dry run. It would be: ${totals}.` : `${totals}.`].join('\n');
}
