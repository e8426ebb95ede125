import { CHAINS } from './chains.mjs';
import { DELTAS } from './deltas.mjs';
import { KILLS } from './kills.mjs';
import { LOADS } from './load.mjs';
import { MERGES } from './merges.mjs';
import { OUTAGES } from './outages.mjs';
import { RACES } from './races.mjs';
import { Rig } from './rig.mjs';
import { prepare, randomFrom, WORKLOADS } from './workload.mjs';

/** Shows that the rows which the other scenarios expect are those of a run without faults. */
const calm = (name) => async (rig) => {
  await rig.startAll();
  const work = await prepare(rig, name);
  await rig.succeeded(rig.submit(work.job));
  await rig.verify(work.after);
};

export const SCENARIOS = [
  ...Object.keys(WORKLOADS).map((name) => [`no fault, ${name}`, 'cluster', calm(name)]),
  ...KILLS,
  ...RACES,
  ...OUTAGES,
  ...LOADS,
  ...MERGES,
  ...CHAINS,
  ...DELTAS,
].map(([name, kind, play], place) => ({
  name: `${name} (${kind})`,
  /** Throws if a promise is broken. The error's `logs` are those of the processes. */
  async run(s3, seed) {
    const rig = await Rig.open(s3, kind);
    try {
      return (await play(rig, randomFrom(seed * 7919 + place * 104_729))) ?? {};
    } catch (error) {
      throw Object.assign(error, {
        logs: rig.processes.map(({ command, output }) => `${command}:\n${output.stderr.slice(-2500)}`),
      });
    } finally {
      await rig.close();
    }
  },
}));
