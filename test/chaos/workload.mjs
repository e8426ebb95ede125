const FILE_ROWS = 200;

/** A small generator, so that a seed gives the same faults. */
export function randomFrom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Neighbouring files share some rows, so that `distinct` has work to do. */
export const linesOf = (...files) =>
  files.flatMap((file) =>
    Array.from({ length: FILE_ROWS }, (_, at) => file * 150 + at).map((id) => `${id},w${id % 7}`),
  );

export const csvOf = (file) => `id,word\n${linesOf(file).join('\n')}\n`;

export async function deliver(rig, files, dataset = 'w/c/in') {
  for (const file of files) await rig.put(`${dataset}/${file}.csv`, csvOf(file));
}

export const jobOf = ({ dataset = 'out', source = 'w/c/in', mode = 'replace', ...more } = {}) => ({
  name: dataset,
  sources: [{ dataset: source }],
  target: { workspace: 'w', collection: 'c', dataset, mode },
  ...more,
});

export const WORKLOADS = {
  replace: { job: jobOf(), rowsOf: linesOf },
  append: { job: jobOf({ mode: 'append' }), rowsOf: linesOf },
  distinct: { job: jobOf({ operation: 'distinct' }), rowsOf: (...files) => [...new Set(linesOf(...files))] },
};

/** Publishes a first version, and changes the inputs so that the next run has parts to add and, unless it appends, to drop. */
export async function prepare(rig, name = 'replace', format = undefined) {
  const { job: plain, rowsOf } = WORKLOADS[name];
  const job = { ...plain, target: { ...plain.target, format } };
  await deliver(rig, [0, 1]);
  await rig.succeeded(rig.submit(job));
  await deliver(rig, [2, 3]);
  if (name !== 'append') await rig.put('w/c/in/1.csv', csvOf(9));
  return { job, before: rowsOf(0, 1), after: rowsOf(0, name === 'append' ? 1 : 9, 2, 3) };
}

/** The writes that a run makes on S3, in order. Each is a step at which a fault can strike. */
export const STEPS = {
  lease: /^PUT .*lease\.json/,
  task: /^PUT .*\/tasks\//,
  note: /^PUT .*\/staged\//,
  'begin upload': /^POST .*\?uploads/,
  'send part': /^PUT .*partNumber/,
  proposal: /^PUT .*proposal-/,
  mark: /^PUT .*\/marks\//,
  version: /^PUT .*versions\/\d+\.json/,
  history: /^PUT .*\/history\//,
  'note guards': /^PUT .*\/guards\//,
  guard: /^PUT .*being-replaced/,
  reveal: /^POST .*uploadId=/,
  'remove parts': /^POST .*\?delete/,
  success: /^PUT .*_SUCCESS/,
  settled: /^PUT .*\.settled/,
  'clean up': /^GET .*uploads=/,
};

/** Calls `strike` in place of the request that is the step's `skip`-th repeat, once. It resolves when that has happened. */
export function at(rig, step, strike, skip = 0) {
  let seen = 0;
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`No run came to the step "${step}".`)), 90_000).unref();
    rig.intercept = async (request, process) => {
      if (!(STEPS[step] ?? step).test(`${request.method} ${request.url}`) || seen++ !== skip) return undefined;
      const outcome = Promise.resolve(strike(process));
      outcome.then(() => resolve(process), reject);
      return outcome;
    };
  });
}
