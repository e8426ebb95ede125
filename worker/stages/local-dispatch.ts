import { type Dispatch, type Performer, perform } from './dispatch.ts';

/** Does tasks in this process. The run with the fewest under way goes next, so a large one holds no small one up. */
export function localDispatch(performer: Performer): Dispatch {
  const waiting = new Set<{ run: string; begin(): void }>();
  const active: string[] = [];
  const load = ({ run }: { run: string }) => active.filter((each) => each === run).length;

  function next(): void {
    if (active.length >= performer.cores.tasksAtOnce) return;
    const [first] = [...waiting].sort((a, b) => load(a) - load(b));
    if (!first) return;
    waiting.delete(first);
    first.begin();
  }

  return ({ run, ...assignment }, signal, started) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      // A task that has not started need not wait for its turn to be cancelled.
      const giveUp = () => {
        if (waiting.delete(entry)) reject(signal.reason);
      };
      const begin = async () => {
        signal.removeEventListener('abort', giveUp);
        active.push(run);
        await perform(assignment, performer, 1, signal, started).then(resolve, reject);
        active.splice(active.indexOf(run), 1);
        next();
      };
      const entry = { run, begin };
      signal.addEventListener('abort', giveUp);
      waiting.add(entry);
      next();
    });
}
