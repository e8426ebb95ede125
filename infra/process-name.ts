import { createHash, randomBytes } from 'node:crypto';
import { hostname } from 'node:os';

const HOST = createHash('sha256').update(hostname()).digest('hex').slice(0, 6);
/** A container's next process has the same id as the one that died, so the id alone does not name a process. */
const LIFE = randomBytes(3).toString('hex');

/** Marks what this process has made, so that another can tell when it is no longer needed. */
export const PROCESS_NAME = `${HOST}-${process.pid}-${LIFE}`;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Only of a process of this host can that be known. */
export function hasDied(name: string): boolean {
  const [, host, pid, life] = /^(\w+)-(\d+)-(\w+)$/.exec(name) ?? [];
  if (host !== HOST) return false;
  return Number(pid) === process.pid ? life !== LIFE : !isAlive(Number(pid));
}
